#include "support/runs.h"

#include <fstream>
#include <sstream>

#include "base/numbers.h"

namespace rigbench::testing {

std::vector<std::string> words(const std::string& line, const std::vector<std::string>& more) {
  auto result = split(line, ' ');
  result.insert(result.end(), more.begin(), more.end());
  return result;
}

Json stored_samples(const Sandbox& sandbox) {
  return sandbox.json({"export"}).at("samples");
}

double value_of(const Json& figure) {
  return figure.at("value").get<double>();
}

std::vector<std::pair<pid_t, std::string>> processes_of(const Sandbox& sandbox) {
  std::vector<std::pair<pid_t, std::string>> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = to_integer(entry.path().filename().string());
    if (!pid) continue;
    std::ostringstream environment;
    environment << std::ifstream(entry.path() / "environ").rdbuf();
    if (!contains(environment.str(), "RIGBENCH_DB=" + sandbox.database().string())) continue;
    std::string name;
    std::getline(std::ifstream(entry.path() / "comm"), name);
    found.emplace_back(static_cast<pid_t>(*pid), name);
  }
  return found;
}

}  // namespace rigbench::testing
