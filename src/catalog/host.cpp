#include "catalog/host.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/names.h"
#include "launch/devices.h"

namespace rigbench::catalog {
namespace {

Vendor vendor_of(hardware::Vendor vendor) {
  if (vendor == hardware::Vendor::nvidia) return Vendor::nvidia;
  if (vendor == hardware::Vendor::amd) return Vendor::amd;
  return vendor == hardware::Vendor::intel ? Vendor::intel : Vendor::other;
}

Part cpu_of(const hardware::Cpu& cpu) {
  Part part{.device = {.name = cpu.model.value_or("CPU"), .kind = Kind::cpu, .in_catalog = false},
            .chips = std::max(1, cpu.sockets.value_or(1))};
  const std::string name = lower(part.device.name);
  if (contains(name, "intel")) part.device.vendor = Vendor::intel;
  if (contains(name, "amd")) part.device.vendor = Vendor::amd;
  if (const Device* row = match_detected(name, std::nullopt); row != nullptr && row->kind == Kind::cpu) {
    part.device = *row;
  }
  part.device.cores = std::max(1, cpu.usable_cores / part.chips);
  return part;
}

}  // namespace

Device device_of(const hardware::Gpu& gpu) {
  if (const Device* row = match_detected(gpu.name, gpu.memory_bytes); row != nullptr && row->kind != Kind::cpu) {
    Device device = *row;
    if (gpu.memory_bytes) device.memory_bytes = gpu.memory_bytes;
    return device;
  }
  Device device{.name = gpu.name,
                .vendor = vendor_of(gpu.vendor),
                .compute_capability = parse_capability(gpu.compute_capability.value_or("")),
                .memory_bytes = gpu.memory_bytes,
                .power_w = gpu.power_limit_w,
                .in_catalog = false};
  const auto relative = std::ranges::find(devices(), device.compute_capability, &Device::compute_capability);
  if (device.compute_capability && relative != devices().end()) device.architecture = relative->architecture;
  return device;
}

Rig rig_of(const hardware::Inventory& inventory, const std::vector<hardware::Gpu>& gpus) {
  Rig rig{.cpu = cpu_of(inventory.cpu),
          .ram_bytes = inventory.memory.total_bytes,
          .measured_ram_bytes_per_s = inventory.memory_read_bytes_per_s,
          .detected = true};
  if (const auto limit = inventory.memory.limit_bytes) rig.ram_bytes = std::min(*limit, rig.ram_bytes.value_or(*limit));
  for (const hardware::Gpu& gpu : gpus) {
    rig.add({.device = device_of(gpu), .memory_known = gpu.memory_bytes.has_value()});
  }
  return rig;
}

Rig this_host(bool measure_bandwidth) {
  hardware::Inventory inventory = hardware::read_inventory();
  if (measure_bandwidth) inventory.memory_read_bytes_per_s = hardware::measure_read_bandwidth(inventory);
  return rig_of(inventory, launch::all_gpus(inventory));
}

}  // namespace rigbench::catalog
