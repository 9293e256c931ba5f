#pragma once

#include <span>
#include <string_view>

namespace rigbench::catalog {

struct BuiltInTable {
  std::string_view name;  // "devices" for data/devices.csv.
  std::string_view text;
};

// Defined in a source file that cmake/Data.cmake writes.
std::span<const BuiltInTable> built_in_tables();

}  // namespace rigbench::catalog
