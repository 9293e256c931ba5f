#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace rigbench::model {

// The sizes of a model with Llama's architecture.
struct Shape {
  std::string_view name;
  std::uint32_t layers;
  std::uint32_t hidden;
  std::uint32_t ffn;
  std::uint32_t heads;
  std::uint32_t kv_heads;
  std::uint32_t vocabulary;
  std::uint32_t context;
  float rope_base;
  bool rope_factors;     // It has a tensor that stretches RoPE for long contexts.
  bool tied_embeddings;  // The embeddings are the output layer too.

  std::uint32_t head_size() const { return hidden / heads; }
};

// The models that have twins, smallest first.
std::span<const Shape> twin_shapes();

// Throws InputError, with the choices, for an unknown name.
const Shape& find_shape(std::string_view name);

}  // namespace rigbench::model
