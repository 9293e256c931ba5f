#pragma once

#include <filesystem>

namespace rigbench::testing {

std::filesystem::path source_folder();
std::filesystem::path build_folder();

}  // namespace rigbench::testing
