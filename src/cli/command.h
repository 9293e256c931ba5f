#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace rigbench::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;  // Done, but a cell failed or a comparison regressed.
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitInterrupted = 130;

// Declares a command's flags. CLI11 stays behind it, as that header takes ten seconds to compile.
// `names` is "-o,--output", or a bare word for a positional argument; `value` is the word that help shows.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void toggle(const std::string& names, bool& target, const std::string& help);
  void text(const std::string& names, const std::string& value, std::optional<std::string>& target,
            const std::string& help);
  void required(const std::string& names, const std::string& value, std::string& target, const std::string& help);
  // May be repeated, and takes several values at a time.
  void list(const std::string& names, const std::string& value, std::vector<std::string>& target,
            const std::string& help);

 private:
  CLI::App& app_;
};

// The flags that every command takes.
struct Common {
  std::filesystem::path database;
  bool json = false;
};

class Command {
 public:
  struct Help {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;
  };

  virtual ~Command() = default;
  virtual Help help() const = 0;
  virtual void declare(Flags& flags) = 0;
  // Gives the exit code. Throws InputError or Interrupted.
  virtual int run(const Common& common) = 0;
};

}  // namespace rigbench::cli
