#include "catalog/software.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/table.h"

namespace rigbench::catalog {
namespace {

std::vector<CudaSupport> read_cuda_support() {
  std::vector<CudaSupport> rows;
  each_record({"cuda_architectures", {"compute_capability"}}, [&](const Record& record) {
    const auto capability = capability_in(record, "compute_capability");
    if (!capability) record.fail("compute_capability is empty");
    rows.push_back({*capability, record.required("first_cuda"), record.text_if_any("last_cuda"),
                    record.integer("last_driver_branch"), record.sources()});
  });
  return rows;
}

std::vector<EngineBuild> read_builds() {
  std::vector<EngineBuild> rows;
  each_record({"engines", {"engine", "backend", "vendor", "min_compute_capability"}}, [&](const Record& record) {
    const auto only = record.text_if_any("only");
    rows.push_back({record.required("engine"), record.required("backend"), record.required("vendor"),
                    capability_in(record, "min_compute_capability"), capability_in(record, "max_compute_capability"),
                    only ? split(*only, '/') : std::vector<std::string>(), record.integer("min_driver"),
                    record.text_if_any("note"), record.sources(), record.date("as_of")});
  });
  return rows;
}

bool serves(const EngineBuild& build, const Device& device) {
  if (device.compute_capability < build.min_compute_capability) return false;
  if (build.max_compute_capability && device.compute_capability > build.max_compute_capability) return false;
  return build.only.empty() || std::ranges::any_of(build.only, [&](const std::string& name) {
           return trim(name) == device.name || trim(name) == device.architecture;
         });
}

}  // namespace

const CudaSupport* cuda_support(const Device& device) {
  static const auto rows = read_cuda_support();
  const auto found = std::ranges::find_if(
      rows, [&](const CudaSupport& row) { return row.compute_capability == device.compute_capability; });
  return found == rows.end() ? nullptr : &*found;
}

std::vector<EngineSupport> engine_support(const Device& device) {
  static const auto builds = read_builds();
  std::vector<EngineSupport> engines;
  if (device.kind == Kind::cpu) return engines;
  for (const EngineBuild& build : builds) {
    if (lower(build.vendor) != lower(name_of(device.vendor))) continue;
    if (build.min_compute_capability && !device.compute_capability) continue;
    auto engine = std::ranges::find(engines, build.engine, &EngineSupport::engine);
    if (engine == engines.end()) engine = engines.insert(engine, {build.engine});
    if (serves(build, device)) engine->builds.push_back(&build);
  }
  return engines;
}

}  // namespace rigbench::catalog
