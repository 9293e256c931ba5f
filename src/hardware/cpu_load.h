#pragma once

#include <optional>

#include "hardware/inventory.h"
#include "hardware/processes.h"

namespace rigbench::hardware {

// CPU time so far, at one moment.
struct CpuTimes {
  double time_s = 0;
  std::optional<double> busy_s;  // On our usable CPUs.
  double ours_s = 0;             // By the processes that belong to the measurement.
};

CpuTimes read_cpu_times(const Cpu& cpu, const Pids& ours);

// The mean number of CPUs that other work took from us between two moments.
std::optional<double> other_cpu_cores(const Cpu& cpu, const CpuTimes& first, const CpuTimes& last);

}  // namespace rigbench::hardware
