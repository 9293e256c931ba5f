#pragma once

#include <cstddef>

namespace rigbench::hardware {

// Loads every byte of a block with the widest vectors that this CPU has.
// The block starts on a page and its size is a positive multiple of 4 KiB.
void read_block(const char* block, std::size_t bytes);

}  // namespace rigbench::hardware
