#include "base/json.h"

#include <simdjson.h>

namespace rigbench {

Json parse_json(std::string_view text) {
  // Copying and printing a value recurse, so depth must be bounded where text comes in. nlohmann's own hook for that
  // takes quadratic time on long arrays.
  constexpr std::size_t kDepthLimit = 64;
  if (text.empty()) return nullptr;
  simdjson::dom::parser checker;
  const bool sound = checker.allocate(text.size(), kDepthLimit + 1) == simdjson::SUCCESS &&
                     checker.parse(text.data(), text.size()).error() == simdjson::SUCCESS;
  Json value = sound ? Json::parse(text, nullptr, false) : Json();
  return value.is_discarded() ? Json() : std::move(value);
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& json_at(const Json& document, const std::string& pointer) {
  static const Json missing;
  const Json::json_pointer path(pointer);
  return document.contains(path) ? document.at(path) : missing;
}

std::optional<std::string> text_at(const Json& document, const std::string& pointer) {
  const Json& value = json_at(document, pointer);
  return value.is_string() ? std::optional(value.get<std::string>()) : std::nullopt;
}

std::optional<double> number_at(const Json& document, const std::string& pointer) {
  const Json& value = json_at(document, pointer);
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

}  // namespace rigbench
