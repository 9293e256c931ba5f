#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/summary.h"
#include "base/json_fwd.h"

namespace rigbench::cli {

// As "21.4 (20.9-21.8)".
std::string format_figure(const std::optional<analysis::Figure>& figure);

// The table that `run` and `show` print: a block for each model load, with its notes.
void print_results(const std::vector<analysis::CellSummary>& summaries);

Json results_json(const std::vector<analysis::CellSummary>& summaries);

}  // namespace rigbench::cli
