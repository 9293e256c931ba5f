#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"

// The tensors that a shape implies, as llama.cpp's converter writes them and llama-quantize types them.
namespace rigbench::model {

// Those whose tensors are known here.
std::vector<std::string> known_architectures();

// The quantisation that most people run: q4_k_m, or mxfp4 for a model that was trained in it.
std::string default_quant(const Shape& shape);

// With `layers`, a slice: that many layers, whose mix of tensor types is as near the whole model's as can be. A
// shallower slice is the start of a deeper one. Throws InputError for an unknown architecture or quantisation.
Model describe(const Shape& shape, std::string_view quant, std::optional<std::uint32_t> layers = std::nullopt);

}  // namespace rigbench::model
