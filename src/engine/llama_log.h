#pragma once

#include <string_view>

#include "engine/engine.h"

namespace rigbench::engine {

// llama-server tells where it put a model only in its log. Fills the memory facts from the lines of one load.
// `facts.model_bytes` must be set for a partial offload to get its share.
void read_llama_log(std::string_view log, Facts& facts);

}  // namespace rigbench::engine
