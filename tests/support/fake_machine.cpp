#include "support/fake_machine.h"

#include <fmt/format.h>

#include "support/paths.h"

namespace rigbench::testing {
namespace fs = std::filesystem;
namespace {

// The kernel's mask of every thread of a run of cores, for up to 64 CPUs. Second threads follow all the first.
std::string mask(const FakeCpu& cpu, int first_core, int cores) {
  std::uint64_t bits = 0;
  for (int thread = 0; thread < cpu.threads_per_core; ++thread) {
    for (int core = first_core; core < first_core + cores; ++core) {
      bits |= std::uint64_t{1} << (thread * cpu.cores + core);
    }
  }
  return fmt::format("{:08x},{:08x}", bits >> 32U, bits & 0xFFFFFFFFU);
}

std::string whole(double value) {
  return fmt::format("{:.0f}", value);
}

}  // namespace

FakeMachine::FakeMachine(Sandbox& sandbox, const FakeCpu& cpu) : sandbox_(sandbox) {
  sandbox.environment["RIGBENCH_SYSROOT"] = sandbox.path("sysroot");
  sandbox.environment["FAKE_NVML_DIR"] = sandbox.path("nvml");
  std::string& libraries = sandbox.environment["LD_LIBRARY_PATH"];
  libraries = (build_folder() / "tests/fakes/nvml").string() + (libraries.empty() ? "" : ":" + libraries);
  fs::create_directories(sandbox.path("nvml"));

  write("/proc/sys/kernel/hostname", "fake-host");
  write("/proc/sys/kernel/osrelease", "6.8.0-fake");
  write("/etc/os-release", "NAME=Fake\nPRETTY_NAME=\"Fake Linux 1\"");
  write("/proc/meminfo", "MemTotal:       67108864 kB\nMemAvailable:   60000000 kB");
  write("/proc/self/cgroup", "0::/");
  add_cpu(cpu);
}

void FakeMachine::add_cpu(const FakeCpu& cpu) const {
  const int threads = cpu.cores * cpu.threads_per_core;
  const int per_node = cpu.cores / cpu.numa_nodes;
  std::string cpuinfo;
  for (int number = 0; number < threads; ++number) {
    const int core = number % cpu.cores;
    const int node = core / per_node;
    cpuinfo += fmt::format(
        "processor\t: {}\nvendor_id\t: GenuineIntel\nmodel name\t: Fake Xeon\ncpu MHz\t\t: 2400.000\n"
        "flags\t\t: fpu sse4_2 fma avx avx2\n\n",
        number);
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/", number);
    write(folder + "topology/core_id", std::to_string(core));
    write(folder + "topology/physical_package_id", std::to_string(node));
    write(folder + "topology/core_cpus", mask(cpu, core, 1));
    write(folder + "topology/package_cpus", mask(cpu, node * per_node, per_node));
    write(folder + "cache/index0/level", "3");
    write(folder + "cache/index0/type", "Unified");
    write(folder + "cache/index0/size", "8192K");
    write(folder + "cache/index0/shared_cpu_map", mask(cpu, node * per_node, per_node));
  }
  for (int node = 0; node < cpu.numa_nodes; ++node) {
    write(fmt::format("/sys/devices/system/node/node{}/cpumap", node), mask(cpu, node * per_node, per_node));
  }
  write("/proc/cpuinfo", cpuinfo);
  write("/sys/devices/system/cpu/online", fmt::format("0-{}", threads - 1));
  write("/sys/devices/system/node/online", fmt::format("0-{}", cpu.numa_nodes - 1));
  set_affinity(fmt::format("0-{}", threads - 1));
}

void FakeMachine::set_cpu_max(const std::string& text) const {
  write("/sys/fs/cgroup/cpu.max", text);
}

void FakeMachine::set_affinity(const std::string& list) const {
  write("/proc/self/status", "Name:\trigbench\nCpus_allowed_list:\t" + list);
}

void FakeMachine::set_rapl(const std::string& zone, const std::string& name, std::int64_t energy_uj,
                           std::int64_t range_uj) const {
  const std::string folder = "/sys/class/powercap/" + zone;
  write(folder + "/name", name);
  write(folder + "/max_energy_range_uj", std::to_string(range_uj));
  write(folder + "/energy_uj", std::to_string(energy_uj));
}

std::string FakeMachine::add_driverless_card(const std::string& vendor, const std::string& device) {
  const std::string address = fmt::format("0000:{:02x}:00.0", ++bus_);
  const std::string place = fmt::format("devices/pci0000:00/0000:00:{:02x}.0/{}", bus_, address);
  std::string folder = "/sys/" + place;
  write(folder + "/class", "0x030000");
  write(folder + "/vendor", "0x" + vendor);
  write(folder + "/device", "0x" + device);
  link("/sys/bus/pci/devices/" + address, "../../../" + place);
  return folder;
}

std::string FakeMachine::add_nvidia_card(const FakeNvidiaCard& card) {
  link(add_driverless_card("10de", "1b38") + "/driver", "../../../../bus/pci/drivers/nvidia");
  std::string uuid = fmt::format("GPU-{0:08x}-fa4e-4000-8000-{0:012x}", bus_);
  write_nvml(uuid, "name", card.name);
  write_nvml(uuid, "bus", std::to_string(bus_));
  write_nvml(uuid, "memory", whole(card.memory_bytes));
  write_nvml(uuid, "base_memory", whole(card.base_memory_bytes));
  write_nvml(uuid, "capability", card.energy_counter ? "86" : "61");
  write_nvml(uuid, "temperature", "60");
  write_nvml(uuid, "throttle_reasons", std::to_string(card.throttle_reasons));
  if (card.watts) {
    write_nvml(uuid, "watts", std::to_string(*card.watts));
    write_nvml(uuid, "limit_watts", "350");
  }
  if (card.energy_counter) write_nvml(uuid, "energy_counter", "running");
  if (card.other_percent > 0) write_nvml(uuid, "other_percent", std::to_string(card.other_percent));
  uuids_ += (uuids_.empty() ? "" : "\n") + uuid;
  replace("nvml/cards", uuids_);
  return uuid;
}

std::string FakeMachine::add_amd_card(const FakeAmdCard& card) {
  const std::string folder = add_driverless_card("1002", "744c");
  const std::string id = fmt::format("0a3d{:012x}", bus_);
  const std::string node = fmt::format("renderD{}", 127 + bus_);
  link(folder + "/driver", "../../../../bus/pci/drivers/amdgpu");
  write(folder + "/drm/" + node + "/dev", "226:128");
  write("/dev/dri/" + node, "");
  write(folder + "/product_name", card.name);
  write(folder + "/unique_id", id);
  write(folder + "/mem_info_vram_total", whole(card.memory_bytes));
  write(folder + "/mem_info_vram_used", whole(kGibibyte / 4));
  const std::string hwmon = folder + "/hwmon/hwmon2/";
  write(hwmon + (card.integrated ? "power1_input" : "power1_average"), whole(card.watts * 1e6));
  write(hwmon + "temp1_input", "55000");
  if (card.integrated) {
    write(hwmon + "in1_label", "vddnb");
  } else {
    write(hwmon + "power1_cap", "339000000");
  }
  return "GPU-" + id;
}

void FakeMachine::write(const std::string& path, const std::string& text) const {
  replace("sysroot" + path, text);
}

void FakeMachine::write_nvml(const std::string& uuid, const std::string& file, const std::string& text) const {
  replace("nvml/" + uuid + "/" + file, text);
}

void FakeMachine::link(const std::string& path, const std::string& target) const {
  const fs::path place = sandbox_.path("sysroot" + path);
  fs::create_directories(place.parent_path());
  fs::create_symlink(target, place);
}

void FakeMachine::remove(const std::string& path) const {
  fs::remove_all(sandbox_.path("sysroot" + path));
}

void FakeMachine::replace(const std::string& name, const std::string& text) const {
  fs::rename(sandbox_.write(name + ".new", text + "\n"), sandbox_.path(name));
}

}  // namespace rigbench::testing
