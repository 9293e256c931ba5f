#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/ranking.h"

namespace rigbench::report {

// A key is a device set ("0,1" or "HOST/0,1"), a whole rig, or one device's name, in full or short.
struct Price {
  std::string key;
  double usd = 0;
};

// From "KEY=USD". Throws InputError.
Price parse_price(const std::string& text);

// What each device set costs, if known. `given` beats the studies' prices, and a newer study an older one.
// Throws InputError if a given key fits nothing, or is ambiguous.
std::vector<std::optional<double>> price_sets(const std::vector<analysis::Group>& sets,
                                              const std::vector<store::Study>& studies,
                                              const std::vector<Price>& given);

}  // namespace rigbench::report
