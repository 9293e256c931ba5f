#pragma once

#include <string>
#include <vector>

#include "estimate/speed.h"

// How far a prediction may be off.
namespace rigbench::estimate {

// Cases whose held-out errors are alike, as "cuda, several GPUs".
std::string kind_of(const Setup& setup, Backend backend);

// The name in the parameters of the error that 80% of a kind's held-out rows stay within.
std::string spread_name(Phase phase);

struct Spread {
  double width = 0;                  // Of each arm of the 80% interval, as a logarithm.
  std::vector<std::string> reasons;  // Why it is wider than its kind's, each completing "because ...".
};

// `times` has one entry for each stage.
Spread spread_of(const Setup& setup, const Test& test, const std::vector<Times>& times, const Parameters& parameters);

}  // namespace rigbench::estimate
