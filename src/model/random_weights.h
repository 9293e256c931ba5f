#pragma once

#include <cstdint>
#include <span>

#include "model/gguf_format.h"

namespace rigbench::model {

// A fixed stream of valid weights: finite, never denormal, and centred on zero.
class RandomWeights {
 public:
  // Fills whole blocks with weights whose root mean square is about `size`. F32 weights, which are norms, are all one.
  void fill(std::span<char> blocks, gguf::TensorType type, double size);

 private:
  void fill_bits(std::span<char> bytes, std::uint64_t keep, std::uint64_t set);

  std::uint64_t state_ = 0;
};

}  // namespace rigbench::model
