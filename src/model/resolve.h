#pragma once

#include <optional>
#include <string>

#include "model/model.h"

namespace rigbench::model {

// The model that a user means by a catalog name, an Ollama tag, twin:NAME:QUANT, a GGUF file, or a Hugging Face
// config.json or its folder. `quant` is --quant; without it, a note states the default. Throws InputError.
Model resolve_model(const std::string& text, const std::optional<std::string>& quant = std::nullopt);

// The same model in another of known_quants() (model/quant_mix.h). Empty if that quantisation does not apply to it.
std::optional<Model> requantised(const Model& model, const std::string& quant);

}  // namespace rigbench::model
