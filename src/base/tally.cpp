#include "base/tally.h"

#include <map>

#include "base/text.h"

namespace rigbench {

std::string join_counted(const std::vector<std::string>& items) {
  std::map<std::string, int> counts;
  std::vector<std::string> parts;
  for (const auto& item : items) {
    if (++counts[item] == 1) parts.push_back(item);
  }
  for (auto& part : parts) {
    if (counts[part] > 1) part.insert(0, std::to_string(counts[part]) + "x ");
  }
  return join(parts, " + ");
}

}  // namespace rigbench
