#include "study/token_estimate.h"

#include <algorithm>

namespace rigbench::study {

std::size_t fewest_tokens(std::string_view text) {
  std::size_t words = 0;
  std::size_t wide_characters = 0;  // Scripts such as Chinese, which put no spaces between words.
  bool in_word = false;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte > ' ' && !in_word) ++words;
    in_word = byte > ' ';
    if (byte >= 0xE0) ++wide_characters;
  }
  return std::max(words, wide_characters / 5);
}

std::size_t ample_tokens(std::string_view text) {
  return text.size() / 2;
}

}  // namespace rigbench::study
