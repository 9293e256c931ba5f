#pragma once

#include <string_view>

namespace rigbench {

std::string_view version();

}  // namespace rigbench
