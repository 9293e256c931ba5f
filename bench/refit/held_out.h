#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fitter.h"

// Predicting each device from all the others.
namespace rigbench::refit {

struct Trial {
  const estimate::Observation* row = nullptr;
  double tps = 0;                     // With every row of the device left out.
  bool design_seen = false;           // Another device has its architecture and backend.
  double width = 0;                   // Of its interval, which comes from the other devices' errors.
  std::optional<double> refined_tps;  // Corrected by the device's rows from other sources, if it has any.

  // Above zero where the prediction is too high.
  double log_error() const;
};

// One for each row.
std::vector<Trial> leave_each_device_out(const Rows& rows);

// Adds the intervals' widths, from the trials of all devices but one.
void add_spreads(estimate::Parameters& parameters, const std::vector<Trial>& trials, const std::string& but = "");

}  // namespace rigbench::refit
