#pragma once

#include <cstddef>
#include <string_view>

// Bounds on a text's tokens that hold without knowing the tokenizer.
namespace rigbench::study {

// No common tokenizer needs fewer: a count under this means that the engine cut the text.
std::size_t fewest_tokens(std::string_view text);

// More than ordinary prose or code needs, for choosing a context.
std::size_t ample_tokens(std::string_view text);

}  // namespace rigbench::study
