#pragma once

#include <string>
#include <vector>

namespace rigbench {

// As "2x a + b", in order of first appearance.
std::string join_counted(const std::vector<std::string>& items);

}  // namespace rigbench
