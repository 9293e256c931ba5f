#pragma once

#include <filesystem>
#include <optional>
#include <string>

// The user's own Ollama models, which we only read, or add to by a pull.
namespace rigbench::model {

// The first of the usual stores that holds the tag; else the user's own, for a pull.
std::filesystem::path ollama_store_for(const std::string& tag);

// The GGUF behind an installed tag.
std::optional<std::filesystem::path> ollama_weights(const std::string& tag);

}  // namespace rigbench::model
