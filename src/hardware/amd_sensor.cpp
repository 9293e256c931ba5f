#include "base/clock.h"
#include "hardware/energy.h"
#include "hardware/pci.h"
#include "hardware/sensor.h"
#include "hardware/system_files.h"

namespace rigbench::hardware {
namespace {

class AmdSensor : public Sensor {
 public:
  AmdSensor(const std::string& address, bool integrated)
      : card_(pci_folder(address)), hwmon_(hwmon_folder(address)), integrated_(integrated) {}

  // A sleeping card refuses to be read, so it is enough that the file exists.
  bool senses_energy() const override { return present(hwmon_ / "power1_average") || present(hwmon_ / "power1_input"); }

  std::optional<double> memory_used() const override {
    const auto vram = file_number(card_ / "mem_info_vram_used");
    // An APU's own memory is a small carve-out, and a model lies mostly in the system memory that it maps.
    if (vram && integrated_) return *vram + file_number(card_ / "mem_info_gtt_used").value_or(0);
    return vram;
  }

  void begin(const Pids& /*engine*/) override {
    window_ = {};
    power_ = PowerIntegral(now_s());
    poll();
  }

  void poll() override {
    auto watts = file_number(hwmon_ / "power1_average", 1e-6);
    if (!watts) watts = file_number(hwmon_ / "power1_input", 1e-6);
    power_.add(now_s(), watts);
    raise_peak(window_.peak_memory_bytes, memory_used());
    raise_peak(window_.peak_temperature_c, file_number(hwmon_ / "temp1_input", 1e-3));
  }

  SensorWindow end(const Pids& /*engine*/) override {
    poll();
    window_.energy_j = power_.joules(now_s());
    return window_;
  }

 private:
  std::filesystem::path card_;
  std::filesystem::path hwmon_;
  bool integrated_;
  PowerIntegral power_;
  SensorWindow window_;
};

}  // namespace

std::unique_ptr<Sensor> amd_sensor(const std::string& pci_address, bool integrated) {
  return std::make_unique<AmdSensor>(pci_address, integrated);
}

}  // namespace rigbench::hardware
