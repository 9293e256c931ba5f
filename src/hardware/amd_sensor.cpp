#include "base/clock.h"
#include "hardware/drm_clients.h"
#include "hardware/energy.h"
#include "hardware/pci.h"
#include "hardware/sensor.h"
#include "hardware/system_files.h"

namespace rigbench::hardware {
namespace {

class AmdSensor : public Sensor {
 public:
  AmdSensor(const Gpu& gpu, const std::string& address)
      : card_(pci_folder(address)),
        hwmon_(hwmon_folder(address)),
        integrated_(gpu.integrated),
        clients_(gpu.render_node) {}

  // A sleeping card refuses to be read, so it is enough that the file exists.
  bool senses_energy() const override { return present(hwmon_ / "power1_average") || present(hwmon_ / "power1_input"); }

  std::optional<double> memory_used() const override {
    const auto vram = file_number(card_ / "mem_info_vram_used");
    // An APU's own memory is a small carve-out, and a model lies mostly in the system memory that it maps.
    if (vram && integrated_) return *vram + file_number(card_ / "mem_info_gtt_used").value_or(0);
    return vram;
  }

  void prepare(const Pids& engine) override { clients_.begin(engine); }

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
    window_.other_busy_share = clients_.other_busy_share();
    return window_;
  }

 private:
  std::filesystem::path card_;
  std::filesystem::path hwmon_;
  bool integrated_;
  DrmClients clients_;
  PowerIntegral power_;
  SensorWindow window_;
};

}  // namespace

std::unique_ptr<Sensor> amd_sensor(const Gpu& gpu) {
  return std::make_unique<AmdSensor>(gpu, gpu.pci_address.value_or(""));
}

}  // namespace rigbench::hardware
