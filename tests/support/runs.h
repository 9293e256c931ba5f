#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "support/sandbox.h"

// For tests of `rigbench run`.
namespace rigbench::testing {

// The words of `line`, then `more`, which may hold spaces.
std::vector<std::string> words(const std::string& line, const std::vector<std::string>& more = {});

// Every stored sample, as `export` gives it.
Json stored_samples(const Sandbox& sandbox);

// A figure's value. Throws if it is unknown.
double value_of(const Json& figure);

// The live processes that the sandbox's commands started, at any depth, and their names.
std::vector<std::pair<pid_t, std::string>> processes_of(const Sandbox& sandbox);

}  // namespace rigbench::testing

#define EXPECT_HAS(text, part) EXPECT_PRED2(::rigbench::contains, std::string(text), std::string(part))
