#pragma once

#include <string>
#include <vector>

#include "model/gguf_writer.h"
#include "model/twin.h"

// What a twin's file holds.
namespace rigbench::model {

// In file order, with the types that llama-quantize gives the real model's tensors.
std::vector<gguf::Tensor> twin_tensors(const Twin& twin);

// The name of the tensor that has a row for each token's logit.
std::string_view output_tensor(const Twin& twin);

// Every byte before the weights.
std::string twin_header(const Twin& twin);

}  // namespace rigbench::model
