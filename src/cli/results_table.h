#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/summary.h"
#include "base/json_fwd.h"

namespace rigbench::estimate {
struct Appraisal;
}

namespace rigbench::cli {

// As "21.4 (20.9-21.8)".
std::string format_figure(const std::optional<analysis::Figure>& figure);

// The table that `run` and `show` print: a block for each model load, with its notes.
// The second form sets each result beside its ceiling and its prediction.
void print_results(const std::vector<analysis::CellSummary>& summaries);
void print_results(const std::vector<analysis::CellSummary>& summaries,
                   const std::vector<estimate::Appraisal>& appraisals);

Json results_json(const std::vector<analysis::CellSummary>& summaries);

}  // namespace rigbench::cli
