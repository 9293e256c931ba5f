#include "base/json.h"

namespace rigbench {

Json parse_json(std::string_view text) {
  // Copying and printing a value recurse, so depth must be bounded where text comes in.
  const auto bound_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 64) throw std::length_error("JSON nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, bound_depth);
  } catch (const std::length_error&) {
    return nullptr;
  } catch (const Json::exception&) {
    return nullptr;
  }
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
