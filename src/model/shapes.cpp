#include "model/shapes.h"

#include <fmt/format.h>

#include <initializer_list>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace rigbench::model {
namespace {

// One layer in this many sees the whole context: the last of each run. From llama.cpp's set_swa_pattern calls.
const std::initializer_list<std::pair<std::string_view, std::uint32_t>> kWindowPeriods{
    {"gemma2", 2}, {"gemma3", 6},  {"gemma3n", 5}, {"gpt-oss", 2},
    {"gptoss", 2}, {"cohere2", 4}, {"exaone4", 4}, {"olmo2", 4}};

}  // namespace

void check_shape(const Shape& shape) {
  if (shape.layers > kMaxLayers) throw InputError(fmt::format("{} layers; the limit is {}", shape.layers, kMaxLayers));
  if (shape.kv_heads > shape.heads) {
    throw InputError(fmt::format("{} key-value heads are more than its {} heads", shape.kv_heads, shape.heads));
  }
  if (shape.experts_used > shape.experts || (shape.experts > 0 && shape.experts_used == 0)) {
    throw InputError(fmt::format("a model cannot use {} of {} experts", shape.experts_used, shape.experts));
  }
  // Far above any real model, and low enough that no sum of bytes overflows.
  constexpr double kMaxWeights = 1e15;
  const double attention = 2.0 * shape.heads * (static_cast<double>(shape.key_size) + shape.value_size);
  if ((attention + 3.0 * shape.ffn * (shape.experts + 1)) * shape.hidden * shape.layers > kMaxWeights) {
    throw InputError("these sizes give more than the limit of 10^15 weights");
  }
}

bool uses_window(const Shape& shape, std::uint32_t layer) {
  for (const auto& [architecture, period] : kWindowPeriods) {
    if (architecture == shape.architecture) return shape.sliding_window && (layer + 1) % period != 0;
  }
  return false;
}

}  // namespace rigbench::model
