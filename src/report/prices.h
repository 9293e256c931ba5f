#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/cards.h"

namespace rigbench::report {

// A key is a device set ("0,1" or "HOST/0,1"), a whole rig, or one device's name, in full or short.
struct Price {
  std::string key;
  double usd = 0;
};

// From "KEY=USD". Throws InputError.
Price parse_price(const std::string& text);

struct Cost {
  double usd = 0;
  std::string basis;  // As "your price" or "used, 2026-09".
};

struct Costs {
  std::vector<std::optional<Cost>> sets;
  std::map<std::string, Cost> boards;  // By the names in `cards`, where the user priced them.
};

// What each device set costs, if known. `given` beats the studies' prices, a newer study an older one, and all of them
// the catalog. Throws InputError if a given key fits nothing, or is ambiguous.
Costs price_sets(const std::vector<analysis::Group>& sets, const std::vector<Cards>& cards,
                 const std::vector<store::Study>& studies, const std::vector<Price>& given);

// The user's price for a board, else the catalog's.
std::optional<Cost> board_cost(const Costs& costs, const std::string& name, const Card& card);

}  // namespace rigbench::report
