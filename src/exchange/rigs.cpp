#include "exchange/rigs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/numbers.h"
#include "base/text.h"

namespace rigbench::exchange {

std::optional<std::string> device_set_named(std::string_view text) {
  text = trim(text);
  if (lower(text).starts_with("gpu_") || lower(text).starts_with("gpu ")) text.remove_prefix(4);
  const std::string word = lower(text);
  if (word == "cpu" || word == "all" || word == "server" || word == "unknown") return word;
  if (word == "default") return "server";
  const auto parts = split(replace_all(std::string(text), "_", ","), ',');
  if (std::ranges::all_of(parts, [](auto& part) { return part.starts_with("GPU-") || part.starts_with("uuid-"); })) {
    return join(parts, ",");
  }
  std::set<std::int64_t> indices;
  for (const auto& part : parts) {
    const auto index = to_integer(part);
    if (!index || *index < 0) return std::nullopt;
    indices.insert(*index);
  }
  return fmt::format("{}", fmt::join(indices, ","));
}

std::optional<int> gpus_in(const std::string& devices) {
  if (devices == "cpu") return 0;
  if (devices == "all" || devices == "server" || devices == "unknown") return std::nullopt;
  return static_cast<int>(std::ranges::count(devices, ',')) + 1;
}

std::string rig_of(const std::vector<std::string>& cards) {
  std::map<std::string, int> counts;
  std::vector<std::string> parts;
  for (const auto& card : cards) {
    if (++counts[card] == 1) parts.push_back(card);
  }
  for (auto& part : parts) {
    if (counts[part] > 1) part = fmt::format("{}x {}", counts[part], part);
  }
  return join(parts, " + ");
}

int cards_in(const std::string& rig) {
  int cards = 0;
  for (const auto& part : split(replace_all(lower(rig), "×", "x"), '+')) {
    const auto count = to_integer(part.substr(0, part.find('x')));
    // "3090" and "7900 XTX" are names.
    cards += contains(part, "x") && count > 0 && count <= 64 ? static_cast<int>(*count) : 1;
  }
  return cards;
}

std::optional<std::string> rig_for(const std::string& devices, const std::map<std::string, std::string>& rigs) {
  if (rigs.contains(devices)) return rigs.at(devices);
  std::vector<std::string> cards;
  for (const auto& device : split(devices, ',')) {
    if (!rigs.contains(device)) return std::nullopt;
    cards.push_back(rigs.at(device));
  }
  return rig_of(cards);
}

}  // namespace rigbench::exchange
