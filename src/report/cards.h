#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/ranking.h"
#include "catalog/device.h"

namespace rigbench::report {

// One kind of hardware in a device set.
struct Card {
  double boards = 0;                        // Both chips of a Tesla K80 are one board, and so is either alone.
  const catalog::Device* device = nullptr;  // Its row in the catalog, if it has one.
};

// By the names in the set's rig.
using Cards = std::map<std::string, Card>;

std::vector<Cards> cards_of(const std::vector<analysis::Group>& sets, const store::Store& store);

}  // namespace rigbench::report
