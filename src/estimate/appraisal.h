#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/summary.h"
#include "estimate/prediction.h"

// How good is a measured result?
namespace rigbench::estimate {

// Each is unknown where the rig or the model is, and for several users at once.
struct Appraisal {
  std::optional<double> ceiling_tps;    // The decode speed if reading memory at its peak bandwidth were all it took.
  std::optional<double> ceiling_share;  // What the measured decode reached of that.
  // For the cell's own lengths and settings, with an 80% interval. The user's measurements play no part.
  std::optional<analysis::Figure> decode_tps;
  std::optional<analysis::Figure> prefill_tps;
  store::Basis basis = store::Basis::predicted;  // Or `published`.
};

// Keep one for many cells: it looks each model and device up once.
class Appraiser {
 public:
  // `host` is the cell's, from Store::hosts, or null.
  Appraisal appraise(const analysis::CellSummary& summary, const store::Host* host);

 private:
  Predictor predictor_;
  std::map<std::string, std::optional<model::Model>> models_;
  std::map<std::string, std::optional<catalog::Rig>> rigs_;
};

}  // namespace rigbench::estimate
