#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/device.h"

// What runs on a device.
namespace rigbench::catalog {

// The CUDA toolkits and drivers that serve one compute capability.
struct CudaSupport {
  int compute_capability = 0;
  std::string first_cuda;
  std::optional<std::string> last_cuda;   // Empty while current.
  std::optional<int> last_driver_branch;  // Likewise.
  std::vector<std::string> sources;
};

// Null for a device without a listed compute capability.
const CudaSupport* cuda_support(const Device& device);

// One way in which an engine's makers build it.
struct EngineBuild {
  std::string engine;
  std::string backend;
  std::string vendor;
  std::optional<int> min_compute_capability;
  std::optional<int> max_compute_capability;
  std::vector<std::string> only;  // Architectures and devices. Empty for all of the vendor's.
  std::optional<int> min_driver;
  std::optional<std::string> note;
  std::vector<std::string> sources;
  std::optional<std::string> as_of;
};

struct EngineSupport {
  std::string engine;
  std::vector<const EngineBuild*> builds;  // Empty if no stock build serves the device.
};

// An engine is left out where the catalog cannot say: for CPUs and TPUs, and for vendors that it has no row for.
std::vector<EngineSupport> engine_support(const Device& device);

}  // namespace rigbench::catalog
