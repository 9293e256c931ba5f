#include "model/random_weights.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace rigbench::model {
namespace {

using gguf::TensorType;

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};
constexpr std::uint64_t kEachByte = 0x0101010101010101;
constexpr std::uint64_t kEachHalf = 0x0001000100010001;
constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfExponent = 0x7C00;

// The root mean square of evenly spread integers of 4, 6 and 8 bits.
constexpr double kSizeOf4Bits = 4.6;
constexpr double kSizeOf6Bits = 18.5;
constexpr double kSizeOf8Bits = 73.9;

// The bits of a positive value in half precision, raised to the least normal one if need be.
std::uint16_t to_half(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(std::max(static_cast<float>(value), 0x1p-14F));
  return static_cast<std::uint16_t>((bits >> 13U) - ((127U - 15U) << 10U));
}

// Each scale keeps its random sign, which cancels the mean of the integers that it multiplies.
void set_scales(std::span<char> blocks, std::size_t block_bytes, std::size_t offset, double scale) {
  const std::uint16_t size = to_half(scale);
  char* const data = blocks.data();
  for (std::size_t at = offset, end = blocks.size(); at < end; at += block_bytes) {
    std::uint16_t half = 0;
    std::memcpy(&half, data + at, sizeof half);
    half = (half & kHalfSign) | size;
    std::memcpy(data + at, &half, sizeof half);
  }
}

}  // namespace

// SplitMix64, which outruns any disk; the standard engines do not.
void RandomWeights::fill_bits(std::span<char> bytes, std::uint64_t keep, std::uint64_t set) {
  char* const data = bytes.data();
  std::uint64_t state = state_;
  for (std::size_t at = 0, end = bytes.size(); at < end; at += sizeof state) {
    std::uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    bits = ((bits ^ (bits >> 31U)) & keep) | set;
    if (end - at >= sizeof bits) {
      std::memcpy(data + at, &bits, sizeof bits);
    } else {
      std::memcpy(data + at, &bits, end - at);
    }
  }
  state_ = state;
}

void RandomWeights::fill(std::span<char> blocks, TensorType type, double size) {
  const std::size_t block_bytes = gguf::block_of(type).value().bytes;
  switch (type) {
    case TensorType::f32:
      return fill_bits(blocks, 0, std::bit_cast<std::uint32_t>(1.0F) * std::uint64_t{0x100000001});
    case TensorType::f16:
      return fill_bits(blocks, ~(kHalfExponent * kEachHalf), (to_half(size) & kHalfExponent) * kEachHalf);
    case TensorType::q4_0:
      fill_bits(blocks, kAllBits, 0);
      return set_scales(blocks, block_bytes, 0, size / kSizeOf4Bits);
    case TensorType::q8_0:
      // Odd values only: real files never hold -128, and kernels that negate a weight rely on that.
      fill_bits(blocks, kAllBits, kEachByte);
      return set_scales(blocks, block_bytes, 0, size / kSizeOf8Bits);
    case TensorType::q6_k: {
      // A block ends with sixteen 8-bit scales and then its own. Larger ones would make that denormal.
      constexpr std::size_t kSmallScales = 16;
      const std::size_t scale_at = block_bytes - sizeof(std::uint16_t);
      fill_bits(blocks, kAllBits, 0);
      for (std::size_t at = scale_at - kSmallScales; at < blocks.size(); at += block_bytes) {
        std::memset(&blocks[at], 1, kSmallScales);
      }
      return set_scales(blocks, block_bytes, scale_at, size / kSizeOf6Bits);
    }
  }
}

}  // namespace rigbench::model
