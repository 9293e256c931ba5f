#include "hardware/cpu_load.h"

#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/numbers.h"
#include "hardware/system_files.h"

namespace rigbench::hardware {
namespace {

// The kernel counts in hundredths of a second.
constexpr double kShortestSeconds = 0.3;

// User, nice and system time. Interrupts are left out, as many are on the engine's behalf.
std::optional<double> busy_seconds(const std::vector<int>& cpus) {
  std::optional<double> ticks;
  for (const std::string& line : file_lines(system_path("/proc/stat"))) {
    if (!line.starts_with("cpu")) break;
    const auto fields = words(line);
    const auto number = to_integer(fields[0].substr(3));
    if (!number || fields.size() < 4 || std::find(cpus.begin(), cpus.end(), *number) == cpus.end()) continue;
    for (std::size_t i = 1; i <= 3; ++i) ticks = ticks.value_or(0) + to_number(fields[i]).value_or(0);
  }
  return ticks ? std::optional(*ticks / static_cast<double>(sysconf(_SC_CLK_TCK))) : std::nullopt;
}

}  // namespace

CpuTimes read_cpu_times(const Cpu& cpu, const Pids& ours) {
  return {now_s(), busy_seconds(cpu.usable_cpus), cpu_seconds(ours)};
}

std::optional<double> other_cpu_cores(const Cpu& cpu, const CpuTimes& first, const CpuTimes& last) {
  const double seconds = last.time_s - first.time_s;
  // Our time goes back if a process left the tree and took its count along.
  if (seconds < kShortestSeconds || !first.busy_s || !last.busy_s || last.ours_s < first.ours_s) return std::nullopt;
  const double others = ((*last.busy_s - *first.busy_s) - (last.ours_s - first.ours_s)) / seconds;
  // Under a quota, the CPUs beyond it were never ours, and neighbours are welcome to them.
  const auto usable = static_cast<double>(cpu.usable_cpus.size());
  const double spare = std::max(usable - cpu.quota_cpus.value_or(usable), 0.0);
  return std::max(others - spare, 0.0);
}

}  // namespace rigbench::hardware
