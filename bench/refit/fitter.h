#pragma once

#include <string>
#include <vector>

#include "estimate/observation.h"

namespace rigbench::refit {

using Rows = std::vector<estimate::Observation>;

const std::string& device_of(const estimate::Observation& row);

// Such rows are of a 2023 build, whose GPU speeds mean nothing today. They are scored, but not fitted.
bool is_offload_sweep(const estimate::Observation& row);

// Rows that one person took on one machine with one build share their errors.
std::string run_of(const estimate::Observation& row);

// Every term of both phases, and how far the rows reach. No interval widths: those need held-out errors.
estimate::Parameters fit(const Rows& rows);

}  // namespace rigbench::refit
