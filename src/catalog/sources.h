#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rigbench::catalog {

// Where facts came from.
struct Source {
  std::string id;
  std::optional<std::string> url;
  std::optional<std::string> part;  // The file or table there.
  std::optional<std::string> as_of;
  bool second_hand = false;  // Read in a copy, and not where its maker put it.
};

// Each once, in order. An id without a row, such as a user's file, stands for itself.
std::vector<Source> sources_named(const std::vector<std::string>& ids);

}  // namespace rigbench::catalog
