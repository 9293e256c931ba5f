#include "report/prices.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "base/numbers.h"
#include "base/text.h"

namespace rigbench::report {
namespace {

using analysis::Axis;
using Dollars = std::map<std::string, double>;

constexpr double kLeastUsd = 0.01;
constexpr double kMostUsd = 1e9;

// "2x Tesla P40 + RTX 3090" as a count for each name.
std::map<std::string, double> devices_in(const std::string& rig) {
  std::map<std::string, double> counts;
  if (rig.empty()) return counts;
  for (const auto& part : split(replace_all(rig, " + ", "\n"), '\n')) {
    const auto times = part.find("x ");
    const auto count = times == std::string::npos ? std::nullopt : to_integer(part.substr(0, times));
    counts[std::string(trim(count ? part.substr(times + 2) : part))] += static_cast<double>(count.value_or(1));
  }
  return counts;
}

std::set<std::string> words_of(const std::string& name) {
  const auto parts = split(replace_all(lower(name), "-", " "), ' ');
  std::set<std::string> words(parts.begin(), parts.end());
  for (const char* filler : {"", "nvidia", "geforce", "amd", "intel"}) words.erase(filler);
  return words;
}

// "3090" is short for "GeForce RTX 3090", but not for the Ti, which is another card at another price.
std::vector<std::string> devices_meant(const std::string& key, const std::set<std::string>& names) {
  const auto wanted = words_of(key);
  std::vector<std::string> exact;
  std::vector<std::string> close;
  for (const auto& name : names) {
    const auto words = words_of(name);
    const auto variant = [&](const char* word) { return words.contains(word) && !wanted.contains(word); };
    if (wanted.empty() || !std::ranges::includes(words, wanted)) continue;
    if (std::ranges::any_of(std::array{"ti", "super", "xt", "xtx"}, variant)) continue;
    (words == wanted ? exact : close).push_back(name);
  }
  return exact.empty() ? close : exact;
}

class PriceList {
 public:
  explicit PriceList(const std::vector<analysis::Group>& sets) : sets_(sets), whole_(sets.size()) {
    for (std::size_t set = 0; set < sets.size(); ++set) {
      for (const auto& device : devices_in(text(set, Axis::rig))) names_.insert(device.first);
      for (const auto* point : sets[set]) in_study_[point->summary->cell.study].insert(set);
    }
  }

  // A study's "0" says nothing of the "0" of a machine that it never saw.
  void add_from(const store::Study& study) {
    const Json spec = parse_json(study.spec);
    std::vector<Price> prices;
    for (const auto& item : json_at(spec, "/prices").items()) {
      const double usd = item.value().is_number() ? item.value().get<double>() : 0;
      if (usd >= kLeastUsd && usd <= kMostUsd) prices.push_back({item.key(), usd});
    }
    add(prices, in_study_[study.id]);
  }

  void add_given(const std::vector<Price>& prices) {
    std::set<std::size_t> all;
    for (std::size_t set = 0; set < sets_.size(); ++set) all.insert(set);
    for (const auto& price : prices) check(price.key, all);
    add(prices, all);
  }

  const std::vector<std::optional<double>>& prices() const { return whole_; }

 private:
  const std::string& text(std::size_t set, Axis axis) const { return (*sets_[set][0])[axis]; }
  std::string address(std::size_t set) const { return text(set, Axis::host) + "/" + text(set, Axis::devices); }

  bool fits(const std::string& key, std::size_t set) const {
    const std::string wanted = lower(key);
    return wanted == lower(address(set)) || wanted == lower(text(set, Axis::devices)) ||
           wanted == lower(text(set, Axis::rig));
  }

  void check(const std::string& key, const std::set<std::size_t>& all) const {
    std::set<std::string> addresses;
    std::vector<std::string> known(names_.begin(), names_.end());
    bool found = false;
    for (const std::size_t set : all) {
      found = found || fits(key, set);
      if (lower(key) == lower(text(set, Axis::devices))) addresses.insert(address(set));
      known.push_back(address(set));
    }
    const auto meant = found ? std::vector(addresses.begin(), addresses.end()) : devices_meant(key, names_);
    if (meant.size() > 1) throw InputError(fmt::format("--price: '{}' could be {}", key, join(meant, " or ")));
    if (!found && meant.empty()) {
      throw InputError(fmt::format("--price: '{}' is no device or device set of these results. {}", key,
                                   known.empty() ? "" : suggest(key, known)));
    }
  }

  // Empty unless every part has a price, and one of them is new.
  static std::optional<double> sum(const Dollars& counts, const Dollars& known, const Dollars& fresh) {
    double total = 0;
    bool changed = false;
    for (const auto& [name, count] : counts) {
      if (!known.contains(name)) return std::nullopt;
      total += count * known.at(name);
      changed = changed || fresh.contains(name);
    }
    return changed ? std::optional(total) : std::nullopt;
  }

  // From the least specific key to the most, so that the latter wins.
  void add(const std::vector<Price>& prices, const std::set<std::size_t>& scope) {
    Dollars by_name;
    Dollars by_address;
    for (const auto& [key, usd] : prices) {
      const auto meant = devices_meant(key, names_);
      if (meant.size() == 1) by_name_[meant[0]] = by_name[meant[0]] = usd;
    }
    std::map<std::size_t, double> direct;
    for (const bool with_host : {false, true}) {
      for (const auto& [key, usd] : prices) {
        if (contains(key, "/") != with_host) continue;
        for (const std::size_t set : scope) {
          if (fits(key, set)) by_address_[address(set)] = by_address[address(set)] = direct[set] = usd;
        }
      }
    }
    if (by_name.empty() && direct.empty()) return;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      if (const auto usd = sum(devices_in(text(set, Axis::rig)), by_name_, by_name)) whole_[set] = usd;
      Dollars members;
      for (const auto& device : split(text(set, Axis::devices), ',')) members[text(set, Axis::host) + "/" + device] = 1;
      if (const auto usd = sum(members, by_address_, by_address); usd && scope.contains(set)) whole_[set] = usd;
      if (direct.contains(set)) whole_[set] = direct[set];
    }
  }

  const std::vector<analysis::Group>& sets_;
  std::set<std::string> names_;
  std::map<store::Id, std::set<std::size_t>> in_study_;
  Dollars by_name_;
  Dollars by_address_;
  std::vector<std::optional<double>> whole_;
};

}  // namespace

Price parse_price(const std::string& text) {
  const auto equals = text.rfind('=');
  const std::string key(trim(text.substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw InputError(fmt::format("--price: expected KEY=USD, such as \"Tesla P40=180\", not '{}'", shorten(text, 60)));
  }
  std::string_view amount = trim(std::string_view(text).substr(equals + 1));
  if (amount.starts_with('$')) amount.remove_prefix(1);
  return {key, number_between(amount, kLeastUsd, kMostUsd, "--price " + key)};
}

std::vector<std::optional<double>> price_sets(const std::vector<analysis::Group>& sets,
                                              const std::vector<store::Study>& studies,
                                              const std::vector<Price>& given) {
  PriceList list(sets);
  for (const auto& study : studies) list.add_from(study);
  list.add_given(given);
  return list.prices();
}

}  // namespace rigbench::report
