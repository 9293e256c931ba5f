#include <fmt/format.h>

#include <iostream>

#include "analysis/ranking.h"
#include "analysis/summary_json.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/filter_flags.h"
#include "cli/output.h"
#include "cli/ranking_table.h"
#include "cli/results_table.h"
#include "estimate/appraise_all.h"

namespace rigbench::cli {
namespace {

std::vector<std::string> grouping_names() {
  std::vector<std::string> names;
  for (const auto& grouping : analysis::groupings()) names.push_back(grouping.name);
  return names;
}

const analysis::Grouping& grouping_named(const std::string& name) {
  for (const auto& grouping : analysis::groupings()) {
    if (grouping.name == lower(name)) return grouping;
  }
  throw InputError(fmt::format("--by: cannot rank by '{}'. {}", name, suggest(name, grouping_names())));
}

Json cell_json(const analysis::CellSummary& summary, const estimate::Appraisal& appraisal) {
  Json cell = analysis::to_json(summary);
  cell["ceiling_tps"] = or_null(appraisal.ceiling_tps);
  cell["ceiling_share"] = or_null(appraisal.ceiling_share);
  cell["predicted_decode_tps"] = analysis::to_json(appraisal.decode_tps);
  cell["predicted_prefill_tps"] = analysis::to_json(appraisal.prefill_tps);
  cell["predicted_basis"] =
      appraisal.decode_tps || appraisal.prefill_tps ? Json(name_of(appraisal.basis)) : Json(nullptr);
  return cell;
}

// A cell at a time: as one document in memory, each would take ten kilobytes.
void print_cells_as_json(const std::vector<analysis::CellSummary>& summaries,
                         const std::vector<estimate::Appraisal>& appraisals) {
  std::cout << fmt::format(R"({{"schema_version": {}, "cells": [)", analysis::kJsonSchemaVersion);
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    std::cout << (i == 0 ? "" : ", ") << dump_json(cell_json(summaries[i], appraisals[i]), 2);
  }
  std::cout << "]}\n";
}

class Show : public Command {
 public:
  Help help() const override {
    return {"show",
            "Print stored results, or rank them",
            {"rigbench show --study last", "rigbench show --by devices", "rigbench show --model llama3.1:8b --json"}};
  }

  void declare(Flags& flags) override {
    filters_.declare(flags);
    flags.text("--by", "AXIS", by_, "Rank, over the work that all share, by " + join(grouping_names(), ", "));
    flags.toggle("--all-work", all_work_, "With --by: count work that only some did too; no longer like for like");
  }

  int run(const Common& common) override {
    if (all_work_ && !by_) throw InputError("--all-work needs --by");
    const analysis::Grouping* grouping = by_ ? &grouping_named(*by_) : nullptr;
    store::Store store(common.database, store::Store::Access::read);
    std::vector<analysis::CellSummary> summaries;
    std::vector<analysis::Point> points;
    std::vector<estimate::Appraisal> appraisals;
    store.transaction([&] {
      summaries = analysis::summarise(store, filters_.resolve(store));
      if (grouping) points = analysis::points_of(store, summaries);
      if (!grouping) appraisals = estimate::appraise_all(store, summaries);
    });
    if (summaries.empty()) note("No results match.");
    if (grouping) {
      print_ranking(points, *grouping, all_work_ ? analysis::Scope::all_work : analysis::Scope::shared_work,
                    common.json);
    } else if (common.json) {
      print_cells_as_json(summaries, appraisals);
    } else {
      print_results(summaries, appraisals);
    }
    return kExitDone;
  }

 private:
  FilterFlags filters_;
  std::optional<std::string> by_;
  bool all_work_ = false;
};

}  // namespace

std::unique_ptr<Command> show_command() {
  return std::make_unique<Show>();
}

}  // namespace rigbench::cli
