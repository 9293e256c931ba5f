#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics.h"
#include "store/filter.h"
#include "store/records.h"

namespace rigbench::store {
class Store;
}

namespace rigbench::analysis {

// Below this decode speed, chat feels too slow.
inline constexpr double kUsableTps = 10;

// Samples of a cell that are not plainly ok, for one reason.
struct Remark {
  store::Status status = store::Status::ok;
  std::string reason;
  int samples = 0;
};

// What a cell's samples amount to.
struct CellSummary {
  store::Cell cell;
  store::Status status = store::Status::ok;
  int samples = 0;
  int ranked_samples = 0;
  std::vector<Remark> remarks;              // In order of first appearance.
  std::shared_ptr<const store::Load> load;  // That of its first sample; null if none had one.
  store::PerMetric<Figure> figures;         // Medians of the ranked samples; load_s is the cold load.
  std::optional<Figure> tokens_per_j;

  // Part of the model sat in system RAM although the set has GPUs.
  bool spilled() const;
  bool too_slow() const;
};

// Every cell that has samples which the filter allows, oldest first.
std::vector<CellSummary> summarise(const store::Store& store, const store::Filter& filter);

}  // namespace rigbench::analysis
