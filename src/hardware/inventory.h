#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"

// Everything here reads /proc, /sys and /run under $RIGBENCH_SYSROOT when that is set.
namespace rigbench::hardware {

enum class Vendor { nvidia, amd, intel, other };

struct Gpu {
  // The number that --devices takes: NVIDIA cards in nvidia-smi's order, then the other cards that can compute, in
  // PCI order. Empty for a card with no working driver.
  std::optional<int> index;
  Vendor vendor = Vendor::other;
  std::string name;
  std::optional<std::string> uuid;         // As CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES takes it.
  std::optional<std::string> pci_address;  // As 0000:01:00.0.
  std::optional<std::string> render_node;  // As /dev/dri/renderD128.
  std::optional<double> memory_bytes;
};

struct Cpu {
  std::optional<std::string> model;
  std::optional<int> numa_nodes;
  std::optional<int> usable_numa_nodes;  // Those that our affinity reaches.
  std::optional<std::string> affinity;   // As 0-7,16-23.
  std::optional<double> quota_cpus;      // The cgroup's limit.
  int usable_cores = 1;  // Physical cores within our affinity, capped by the quota: an engine's threads.
};

struct Inventory {
  std::string hostname;
  std::optional<std::string> os;
  Cpu cpu;
  std::optional<double> memory_read_bytes_per_s;  // From measure_read_bandwidth, if the caller ran it.
  std::vector<Gpu> gpus;
};

// Quick, needs no root, and never fails: what cannot be read is unknown.
Inventory read_inventory();

// Takes under two seconds, with every usable core busy.
std::optional<double> measure_read_bandwidth(const Inventory& inventory);

Json to_json(const Inventory& inventory);

}  // namespace rigbench::hardware
