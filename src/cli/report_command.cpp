#include <fmt/format.h>

#include <ostream>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/filter_flags.h"
#include "cli/output.h"
#include "report/page.h"

namespace rigbench::cli {
namespace {

class Report : public Command {
 public:
  Help help() const override {
    return {"report",
            "Write one HTML page, which works offline, of what is fastest and best value",
            {"rigbench report --study last",
             R"(rigbench report --price "Tesla P40=180" --price 3090=700 --anonymise -o rigs.html)"}};
  }

  void declare(Flags& flags) override {
    flags.text("-o,--output", "FILE", output_, "Where to write it (rigbench-report.html)");
    filters_.declare(flags);
    flags.list("--price", "KEY=USD", prices_, "The price of a device by name, or of a set such as 0,1 or HOST/0,1");
    flags.text("--title", "TEXT", request_.title, "A line above the headline");
    flags.toggle("--anonymise,--anonymize", request_.anonymise, "Leave out host names, UUIDs and paths");
  }

  int run(const Common& common) override {
    const std::filesystem::path path = output_.value_or("rigbench-report.html");
    if (path.empty()) throw InputError("--output needs a file name");
    if (std::error_code error; std::filesystem::equivalent(path, common.database, error)) {
      throw InputError(fmt::format("{}: this is the results database; name another file", path.string()));
    }
    for (const auto& price : prices_) request_.prices.push_back(report::parse_price(price));

    store::Store store(common.database, store::Store::Access::read);
    report::Page page;
    store.transaction([&] {
      request_.filter = filters_.resolve(store);
      page = report::make_page(store, request_);
    });
    write_file(path, [&](std::ostream& file) { file << page.html; });

    if (page.cells == 0) note("No results match, so the page is empty.");
    if (page.cells_omitted > 0) {
      note(fmt::format("The page has room for the newest {} of {} cells. Choose with filters such as --study.",
                       page.cells, page.cells + page.cells_omitted));
    }
    const std::string written = std::filesystem::absolute(path).lexically_normal();
    if (common.json) {
      print_json({{"path", written},
                  {"bytes", page.html.size()},
                  {"cells", page.cells},
                  {"cells_omitted", page.cells_omitted},
                  {"samples", page.samples},
                  {"raw_table", page.lists_samples ? "samples" : "cells"}});
    } else if (path != "/dev/stdout") {
      print(written);
    }
    return kExitDone;
  }

 private:
  std::optional<std::string> output_;
  FilterFlags filters_;
  std::vector<std::string> prices_;
  report::Request request_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<Report>();
}

}  // namespace rigbench::cli
