#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/sandbox.h"

namespace rigbench::testing {

inline constexpr double kGibibyte = 1 << 30U;

struct FakeCpu {
  int cores = 2;  // In all.
  int threads_per_core = 1;
  int numa_nodes = 1;  // One to a socket.
};

struct FakeNvidiaCard {
  std::string name = "NVIDIA GeForce RTX 3090";
  double memory_bytes = 24 * kGibibyte;
  std::optional<double> watts = 200;
  bool energy_counter = true;
  std::uint64_t throttle_reasons = 0;  // NVML's bits: 0x1 idle, 0x4 power cap, 0x20 heat.
  int other_percent = 0;               // Of the card's time, used by a process that is not the engine.
  double base_memory_bytes = kGibibyte / 4;
};

struct FakeAmdCard {
  std::string name = "Radeon RX 7900 XTX";
  double memory_bytes = 24 * kGibibyte;
  double watts = 300;
  bool integrated = false;
};

// Makes the sandbox's commands see a machine that is not here, through a false /proc and /sys and a false NVML.
// It has no /proc/stat, so other work on the real CPUs goes unseen. Cards take PCI buses 1, 2, 3 and so on.
class FakeMachine {
 public:
  explicit FakeMachine(Sandbox& sandbox, const FakeCpu& cpu = {});

  void set_cpu_max(const std::string& text) const;   // As "400000 100000".
  void set_affinity(const std::string& list) const;  // As "0-3".
  // `zone` is a folder such as "intel-rapl:0", and `name` such as "package-0".
  void set_rapl(const std::string& zone, const std::string& name, std::int64_t energy_uj,
                std::int64_t range_uj = 262'143'328'850) const;

  // These two give the card's UUID.
  std::string add_nvidia_card(const FakeNvidiaCard& card = {});
  std::string add_amd_card(const FakeAmdCard& card = {});
  // Gives the card's folder, for write(). The default is a Tesla K80.
  std::string add_driverless_card(const std::string& vendor = "10de", const std::string& device = "102d");

  // Each replaces a file in one step, so it is safe while rigbench runs.
  void write(const std::string& path, const std::string& text) const;  // `path` is such as "/proc/stat".
  void write_nvml(const std::string& uuid, const std::string& file, const std::string& text) const;

  void link(const std::string& path, const std::string& target) const;
  void remove(const std::string& path) const;

 private:
  void add_cpu(const FakeCpu& cpu) const;
  void replace(const std::string& name, const std::string& text) const;

  Sandbox& sandbox_;
  int bus_ = 0;
  std::string uuids_;
};

}  // namespace rigbench::testing
