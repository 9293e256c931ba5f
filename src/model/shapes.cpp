#include "model/shapes.h"

#include <array>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace rigbench::model {
namespace {

// From each model's config.json, as collected by mlc-ai/mlc-llm and ai-dynamo/aiconfigurator.
constexpr std::array kShapes{
    Shape{"smollm2-135m", 30, 576, 1536, 9, 3, 49152, 8192, 100000, false, true},
    Shape{"llama-3.2-1b", 16, 2048, 8192, 32, 8, 128256, 131072, 500000, true, true},
    Shape{"llama-3.2-3b", 28, 3072, 8192, 24, 8, 128256, 131072, 500000, true, true},
    Shape{"llama-3.1-8b", 32, 4096, 14336, 32, 8, 128256, 131072, 500000, true, false},
    Shape{"llama-3.1-70b", 80, 8192, 28672, 64, 8, 128256, 131072, 500000, true, false},
};

}  // namespace

std::span<const Shape> twin_shapes() {
  return kShapes;
}

const Shape& find_shape(std::string_view name) {
  const std::string wanted = lower(trim(name));
  std::vector<std::string> names;
  for (const Shape& shape : kShapes) {
    if (shape.name == wanted) return shape;
    names.emplace_back(shape.name);
  }
  // Every choice, not the nearest: a name one letter away is a model of another size.
  throw InputError("there is no twin of '" + shorten(name, 80) + "'. The twins are " + join(names, ", ") + ".");
}

}  // namespace rigbench::model
