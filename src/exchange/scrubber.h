#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace rigbench::exchange {

// Replaces what identifies a person or machine in free text. Paths, URLs, UUIDs and network or mail addresses are
// known by their shape; names must be learnt first. Equal things get equal aliases, and different things differ.
class Scrubber {
 public:
  enum class Case { any, exact };

  // From now on `name` becomes `alias` wherever it stands as a word. The first alias for a name stays.
  void learn(std::string_view name, const std::string& alias);
  // Learns the user and machine names inside the text's paths, URLs and addresses.
  void learn_from(std::string_view text);

  std::string scrub(std::string_view text, Case names = Case::any);
  // For text that is one path, spaces and all. A model's file keeps its name.
  std::string scrub_path(std::string_view path);

  // As "path-1", "path-2"...
  std::string alias(const std::string& kind, std::string_view original);

 private:
  struct Name {
    std::string spelling;
    std::string alias;
  };

  std::size_t replace_name(std::string_view rest, Case names, std::string& out) const;
  void learn_address(std::string_view address);

  std::map<std::string, Name> names_;  // By lower-case spelling.
  std::set<std::size_t, std::greater<>> name_lengths_;
  std::map<std::string, std::map<std::string, std::size_t>> aliases_;
};

bool starts_like_path(std::string_view text);

}  // namespace rigbench::exchange
