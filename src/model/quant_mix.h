#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

// A quantisation is a mix of tensor types. These are the rules of llama-quantize (llama.cpp's llama-quant.cpp).
namespace rigbench::model {

struct Mix {
  std::string_view name;   // Canonical.
  gguf::TensorType usual;  // For the matrices that no rule picks out.
};

// Every quantisation that can be computed from shapes, from the most bits to the fewest.
std::vector<std::string> known_quants();

// These take any spelling. For an unknown one the first gives null, and the second throws InputError with the choices.
const Mix* mix_named(std::string_view quant);
const Mix& find_mix(std::string_view quant);

// The type of a matrix with rows of `columns` weights. IQ mixes are taken to have had an importance matrix, as
// published files have, and the others not. Tied embeddings take the role `output`.
gguf::TensorType type_in_mix(const Mix& mix, const Shape& shape, Role role, std::uint32_t layer, std::uint64_t columns);

}  // namespace rigbench::model
