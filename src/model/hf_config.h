#pragma once

#include <filesystem>

#include "model/shapes.h"

namespace rigbench::model {

// The language model in a Hugging Face config.json, named after its folder. Throws InputError that names the file.
Shape read_hf_config(const std::filesystem::path& path);

}  // namespace rigbench::model
