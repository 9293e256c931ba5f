#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.h"

namespace rigbench {

// Unknown is null.
template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

// Null unless `text` is JSON nested at most 64 deep.
Json parse_json(std::string_view text);

// Never throws: bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& value, int indent = -1);

// Look-ups by JSON pointer, such as "/details/family", in documents of unknown shape.
const Json& json_at(const Json& document, const std::string& pointer);
std::optional<std::string> text_at(const Json& document, const std::string& pointer);
std::optional<double> number_at(const Json& document, const std::string& pointer);

}  // namespace rigbench
