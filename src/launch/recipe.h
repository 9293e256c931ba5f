#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/environment.h"
#include "engine/engine.h"
#include "launch/devices.h"
#include "study/plan.h"

namespace rigbench::launch {

// Everything that decides how one engine starts.
struct Job {
  const study::Variant& variant;
  const Devices& devices;
  const engine::Setup& setup;
  int slots = 1;
};

// An engine's arguments and variables, the same for a process and a container. An empty value removes a variable.
struct Recipe {
  std::vector<std::string> arguments;
  Environment variables;
};

Recipe recipe_for(const Job& job, const std::string& address, int port);

// Our environment without what would change the engine's work unrecorded, and without keys.
Environment inherited_environment();

// The program that the user named, else the one on PATH, else the one that `make run` installed.
// Throws InputError.
std::string find_engine(engine::Kind kind, const std::optional<std::string>& named);
std::optional<std::filesystem::path> installed_engine(engine::Kind kind);

}  // namespace rigbench::launch
