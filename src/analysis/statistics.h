#pragma once

#include <optional>
#include <vector>

namespace rigbench::analysis {

// A value and its 95% interval. One reading has no interval.
struct Figure {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> mean;  // Beside a median.

  // The interval's longer arm as a share of the value.
  std::optional<double> relative_error() const;
};

// The median of quantities that cannot be negative. Empty for no values. docs/method.md explains the interval.
std::optional<Figure> median_of(std::vector<double> values);

// The value below which `share` of the values lie, interpolated between neighbours. Reorders them.
std::optional<double> percentile(std::vector<double>& values, double share);

}  // namespace rigbench::analysis
