#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rigbench {

// SHA-256 as 64 hex digits.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path);

// 32 random hex digits, for names that must not collide between machines.
std::string random_id();

}  // namespace rigbench
