#pragma once

#include <vector>

#include "estimate/appraisal.h"

namespace rigbench::estimate {

// One for each summary. Cells with the same hardware, model, settings and lengths are worked out once.
std::vector<Appraisal> appraise_all(const store::Store& store, const std::vector<analysis::CellSummary>& summaries);

}  // namespace rigbench::estimate
