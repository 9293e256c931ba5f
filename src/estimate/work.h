#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "estimate/placement.h"

// What each device has to read and compute for one token.
namespace rigbench::estimate {

// Weight types, by what it costs to unpack them.
enum class Packing : std::uint8_t { floats, bf16, simple, k, small };
inline constexpr std::size_t kPackings = 5;
using WeightCounts = std::array<double, kPackings>;

// Layers that look back equally far, for each token that they look back at.
struct Attention {
  std::optional<double> window;
  double cache_bytes = 0;
  double flops = 0;
  double scores = 0;
};

struct Work {
  double layers = 0;
  double routed_layers = 0;  // Those of them that pick experts.
  double activations = 0;    // Hidden units, over all layers.
  double read_bytes = 0;     // Only the experts that the token uses.
  double dense_bytes = 0;    // Of the blocks.
  double expert_bytes = 0;   // Of all experts.
  double expert_share = 0;   // That one token uses.
  WeightCounts dense{};
  WeightCounts experts{};  // Those that the token uses.
  WeightCounts output{};
  std::vector<Attention> attention;
};

// One entry for each GPU of the placement, and then one for RAM.
std::vector<Work> divide_work(const model::Model& model, const Placement& placement, const Load& load);

}  // namespace rigbench::estimate
