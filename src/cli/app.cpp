#include "cli/app.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace rigbench::cli {
namespace {

std::filesystem::path database_path(const std::optional<std::string>& flag) {
  if (flag == "") throw InputError("--db needs a file name");
  if (flag) return *flag;
  if (const auto variable = environment_variable("RIGBENCH_DB")) return *variable;
  return data_folder() / "results.db";
}

// CLI11 only lists what it did not expect; a mistyped flag or command deserves the nearest real one.
void refuse_extras(const CLI::App& app) {
  const auto extras = app.remaining();
  if (extras.empty()) return;
  const std::string word = extras[0].substr(0, extras[0].find('='));
  std::vector<std::string> known;
  for (const auto* option : app.get_options()) {
    for (const auto& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const auto* command : app.get_subcommands({})) known.push_back(command->get_name());
  const auto close = nearest(word, known);
  throw InputError(fmt::format("'{}' is not understood. {}", word,
                               close ? fmt::format("Did you mean '{}'?", *close) : "See --help."));
}

int dispatch(int argc, char** argv) {
  CLI::App app("Measures how fast language models run on your hardware, and at what cost.", "rigbench");
  app.set_version_flag("--version", fmt::format("rigbench {}", version()));
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(34);

  std::optional<std::string> database;
  bool json = false;
  const auto declare_common = [&](Flags flags) {
    flags.text("--db", "FILE", database, "The results database (else $RIGBENCH_DB, else the XDG data folder)");
    flags.toggle("--json", json, "Print one JSON document on stdout");
  };
  declare_common(Flags(app));
  const auto commands = all_commands();
  for (const auto& command : commands) {
    const Command::Help help = command->help();
    CLI::App* subcommand = app.add_subcommand(help.name, help.summary);
    subcommand->footer("Examples:\n  " + join(help.examples, "\n  "));
    Flags flags(*subcommand);
    command->declare(flags);
    declare_common(flags);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}. See --help.", error.what()));
  }
  refuse_extras(app);
  for (const auto& command : commands) {
    const CLI::App* subcommand = app.get_subcommand(command->help().name);
    if (!subcommand->parsed()) continue;
    refuse_extras(*subcommand);
    const int code = command->run({database_path(database), json});
    if (!std::cout.flush()) throw InputError("cannot write to standard output");
    return code;
  }
  std::cerr << app.help();
  return kExitBadInput;
}

}  // namespace

void Flags::toggle(const std::string& names, bool& target, const std::string& help) {
  app_.add_flag_callback(
      names, [&target] { target = true; }, help);
}

void Flags::text(const std::string& names, const std::string& value, std::optional<std::string>& target,
                 const std::string& help) {
  const auto keep = [&target](const std::string& given) { target = given; };
  app_.add_option_function<std::string>(names, keep, help)->type_name(value);
}

void Flags::required(const std::string& names, const std::string& value, std::string& target, const std::string& help) {
  app_.add_option(names, target, help)->type_name(value)->required();
}

void Flags::list(const std::string& names, const std::string& value, std::vector<std::string>& target,
                 const std::string& help) {
  app_.add_option(names, target, help)->type_name(value);
}

int run(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (const Interrupted&) {
    note("Interrupted.");
    return kExitInterrupted;
  } catch (const std::exception& error) {
    note(fmt::format("rigbench: {}", error.what()));
    return kExitBadInput;
  }
}

}  // namespace rigbench::cli
