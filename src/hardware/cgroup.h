#pragma once

#include <optional>

namespace rigbench::hardware {

// The tightest limits of our control group and the groups above it, in version 1 or 2. Empty means no limit.
struct CgroupLimits {
  std::optional<double> cpus;
  std::optional<double> memory_bytes;
  std::optional<double> free_memory_bytes;  // What more we may take.
};

CgroupLimits read_cgroup_limits();

}  // namespace rigbench::hardware
