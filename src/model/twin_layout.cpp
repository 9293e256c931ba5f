#include "model/twin_layout.h"

#include <fmt/format.h>

#include "model/shapes.h"
#include "model/vocabulary.h"

namespace rigbench::model {
namespace {

using gguf::TensorType;

std::uint32_t layers_of(const Twin& twin, const Shape& shape) {
  return twin.layers ? static_cast<std::uint32_t>(*twin.layers) : shape.layers;
}

TensorType matrix_type(const Twin& twin) {
  if (twin.quant == "f16") return TensorType::f16;
  return twin.quant == "q8_0" ? TensorType::q8_0 : TensorType::q4_0;
}

// Q4_0 files keep more bits in the output layer: Q6_K where its rows divide into blocks of 256.
TensorType output_type(TensorType matrices, const Shape& shape) {
  if (matrices != TensorType::q4_0) return matrices;
  return shape.hidden % 256 == 0 ? TensorType::q6_k : TensorType::q8_0;
}

}  // namespace

std::vector<gguf::Tensor> twin_tensors(const Twin& twin) {
  const Shape& shape = find_shape(twin.name);
  const TensorType type = matrix_type(twin);
  const std::uint32_t kv_size = shape.kv_heads * shape.head_size();

  std::vector<gguf::Tensor> tensors;
  if (shape.rope_factors) tensors.push_back({"rope_freqs.weight", TensorType::f32, shape.head_size() / 2});
  if (!shape.tied_embeddings) tensors.push_back({"token_embd.weight", type, shape.hidden, shape.vocabulary});
  for (std::uint32_t layer = 0; layer < layers_of(twin, shape); ++layer) {
    const auto name = [layer](std::string_view part) { return fmt::format("blk.{}.{}.weight", layer, part); };
    tensors.push_back({name("attn_norm"), TensorType::f32, shape.hidden});
    tensors.push_back({name("attn_q"), type, shape.hidden, shape.hidden});
    tensors.push_back({name("attn_k"), type, shape.hidden, kv_size});
    tensors.push_back({name("attn_v"), type, shape.hidden, kv_size});
    tensors.push_back({name("attn_output"), type, shape.hidden, shape.hidden});
    tensors.push_back({name("ffn_norm"), TensorType::f32, shape.hidden});
    tensors.push_back({name("ffn_gate"), type, shape.hidden, shape.ffn});
    tensors.push_back({name("ffn_up"), type, shape.hidden, shape.ffn});
    tensors.push_back({name("ffn_down"), type, shape.ffn, shape.hidden});
  }
  tensors.push_back({"output_norm.weight", TensorType::f32, shape.hidden});
  tensors.push_back({std::string(output_tensor(twin)), output_type(type, shape), shape.hidden, shape.vocabulary});
  return tensors;
}

std::string_view output_tensor(const Twin& twin) {
  return find_shape(twin.name).tied_embeddings ? "token_embd.weight" : "output.weight";
}

std::string twin_header(const Twin& twin) {
  const Shape& shape = find_shape(twin.name);
  gguf::HeaderWriter header;
  header.add("general.architecture", "llama");
  header.add("general.name", fmt::format("Twin of {} (synthetic: random weights)", shape.name));
  header.add("general.file_type", gguf::file_type_of_quant(twin.quant).value());
  header.add("general.quantization_version", 2U);
  header.add(gguf::kTwinKey, shape.name);

  header.add("llama.block_count", layers_of(twin, shape));
  header.add("llama.context_length", shape.context);
  header.add("llama.embedding_length", shape.hidden);
  header.add("llama.feed_forward_length", shape.ffn);
  header.add("llama.vocab_size", shape.vocabulary);
  header.add("llama.attention.head_count", shape.heads);
  header.add("llama.attention.head_count_kv", shape.kv_heads);
  header.add("llama.attention.layer_norm_rms_epsilon", 1e-5F);
  header.add("llama.rope.dimension_count", shape.head_size());
  header.add("llama.rope.freq_base", shape.rope_base);

  const Vocabulary vocabulary = make_vocabulary(shape.vocabulary);
  header.add("tokenizer.ggml.model", "llama");
  header.add("tokenizer.ggml.tokens", vocabulary.pieces);
  header.add("tokenizer.ggml.scores", vocabulary.scores);
  header.add("tokenizer.ggml.token_type", vocabulary.types);
  header.add("tokenizer.ggml.unknown_token_id", kUnknownToken);
  header.add("tokenizer.ggml.bos_token_id", kStartToken);
  header.add("tokenizer.ggml.eos_token_id", kEndToken);
  return header.finish(twin_tensors(twin));
}

}  // namespace rigbench::model
