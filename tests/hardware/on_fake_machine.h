#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "support/fake_machine.h"
#include "support/paths.h"

namespace rigbench::testing {

// Puts the test's own process on a fake machine too.
class OnFakeMachine : public ::testing::Test {
 protected:
  explicit OnFakeMachine(const FakeCpu& cpu = {}) : machine(sandbox, cpu) {
    for (const char* name : kVariables) setenv(name, sandbox.environment.at(name).c_str(), 1);
    // It is too late for LD_LIBRARY_PATH, but a library that is loaded already answers to its name.
    EXPECT_NE(dlopen((build_folder() / "tests/fakes/nvml/libnvidia-ml.so.1").c_str(), RTLD_NOW), nullptr);
  }

  ~OnFakeMachine() override {
    for (const char* name : kVariables) unsetenv(name);
  }

  Sandbox sandbox;
  FakeMachine machine;

 private:
  static constexpr std::array<const char*, 2> kVariables{"RIGBENCH_SYSROOT", "FAKE_NVML_DIR"};
};

}  // namespace rigbench::testing
