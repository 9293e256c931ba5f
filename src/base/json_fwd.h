#pragma once

#include <nlohmann/json_fwd.hpp>

namespace rigbench {

// Headers include this file; only sources include base/json.h, which is slow to compile.
using Json = nlohmann::ordered_json;

}  // namespace rigbench
