#include "analysis/summary.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/filter_flags.h"
#include "cli/output.h"
#include "cli/results_table.h"

namespace rigbench::cli {
namespace {

class Show : public Command {
 public:
  Help help() const override {
    return {"show", "Print stored results", {"rigbench show --study last", "rigbench show --model llama3.1:8b --json"}};
  }

  void declare(Flags& flags) override { filters_.declare(flags); }

  int run(const Common& common) override {
    store::Store store(common.database, store::Store::Access::read);
    std::vector<analysis::CellSummary> summaries;
    store.transaction([&] { summaries = analysis::summarise(store, filters_.resolve(store)); });
    if (summaries.empty()) note("No results match.");
    if (common.json) {
      print_json({{"cells", results_json(summaries)}});
    } else {
      print_results(summaries);
    }
    return kExitDone;
  }

 private:
  FilterFlags filters_;
};

}  // namespace

std::unique_ptr<Command> show_command() {
  return std::make_unique<Show>();
}

}  // namespace rigbench::cli
