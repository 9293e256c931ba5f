#include "report/cards.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/numbers.h"
#include "base/text.h"
#include "catalog/names.h"
#include "store/store.h"

namespace rigbench::report {
namespace {

// "2x Tesla P40 + RTX 3090" as a count for each name.
std::map<std::string, double> counts_in(const std::string& rig) {
  std::map<std::string, double> counts;
  if (rig.empty()) return counts;
  for (const auto& part : split(replace_all(rig, " + ", "\n"), '\n')) {
    const auto times = part.find("x ");
    const auto count = times == std::string::npos ? std::nullopt : to_integer(part.substr(0, times));
    counts[std::string(trim(count ? part.substr(times + 2) : part))] += static_cast<double>(count.value_or(1));
  }
  return counts;
}

// A driver's name needs the card's memory to tell an RTX 3060 12GB from the 8GB. Other names are the user's.
const catalog::Device* device_for(const std::string& name, const Json& inventory) {
  std::vector<const catalog::Device*> found;
  for (const Json& gpu : json_at(inventory, "/gpus")) {
    if (text_at(gpu, "/name") == name) found.push_back(catalog::match_detected(name, number_at(gpu, "/memory_bytes")));
  }
  if (found.empty()) {
    if (const auto* reported = catalog::match_detected(name, std::nullopt)) return reported;
    found = catalog::devices_meant(name);
  }
  return !found.empty() && std::ranges::count(found, found[0]) == std::ssize(found) ? found[0] : nullptr;
}

Cards cards_in(const analysis::Point& point, const store::Store& store) {
  const store::Cell& cell = point.summary->cell;
  const auto counts = counts_in(point[analysis::Axis::rig]);
  if (counts.empty()) return {};
  const auto hosts = store.hosts(cell.study);
  const auto host = std::ranges::find(hosts, cell.axes.host, &store::Host::name);
  const Json inventory = parse_json(host == hosts.end() ? "" : host->inventory.value_or(""));

  // Drivers count chips, and people boards.
  double total = 0;
  for (const auto& each : counts) total += each.second;
  const bool counts_chips = cell.gpu_count == total;
  Cards cards;
  for (const auto& [name, count] : counts) {
    const catalog::Device* device = device_for(name, inventory);
    cards[name] = {device != nullptr && counts_chips ? std::ceil(count / device->chips_per_board) : count, device};
  }
  return cards;
}

}  // namespace

std::vector<Cards> cards_of(const std::vector<analysis::Group>& sets, const store::Store& store) {
  std::vector<Cards> cards(sets.size());
  std::ranges::transform(sets, cards.begin(), [&](const analysis::Group& set) { return cards_in(*set[0], store); });
  return cards;
}

}  // namespace rigbench::report
