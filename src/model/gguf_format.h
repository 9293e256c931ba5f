#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

// The numbers of the GGUF format, from llama.cpp's gguf.h, ggml.h and llama.h.
namespace rigbench::model::gguf {

static_assert(std::endian::native == std::endian::little, "GGUF values are copied as they lie in memory");

inline constexpr std::string_view kMagic = "GGUF";
inline constexpr std::uint32_t kVersion = 3;
inline constexpr std::uint64_t kDefaultAlignment = 32;
// Its value is the name of the model that the twin stands for.
inline constexpr std::string_view kTwinKey = "rigbench.twin";

enum class ValueType : std::uint32_t { u8, i8, u16, i16, u32, i32, f32, boolean, string, array, u64, i64, f64 };

// The ones that twins use. Files may hold others.
enum class TensorType : std::uint32_t { f32 = 0, f16 = 1, q4_0 = 2, q8_0 = 8, q6_k = 14 };

// Weights are stored in blocks of a fixed size.
struct Block {
  std::uint32_t weights;
  std::uint32_t bytes;
};

// Empty for a type newer than this table.
std::optional<Block> block_of(TensorType type);

// Between `general.file_type` and a canonical quantisation.
std::optional<std::string_view> quant_of_file_type(std::uint64_t file_type);
std::optional<std::uint32_t> file_type_of_quant(std::string_view quant);

constexpr std::uint64_t aligned(std::uint64_t bytes, std::uint64_t alignment = kDefaultAlignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace rigbench::model::gguf
