#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "support/sandbox.h"

namespace rigbench::testing {

// The fake engine of tests/fakes/engine, which also describes `script`.
class FakeEngine {
 public:
  FakeEngine(Sandbox& sandbox, const std::string& script);

  // For rigbench to start.
  static std::string path();

  // Starts it on first use, for rigbench to attach to.
  const std::string& url();

  // Each start's arguments and environment.
  std::vector<Json> starts() const;
  // Each request's method, path, body and authorization.
  std::vector<Json> requests(const std::string& path) const;

 private:
  std::vector<Json> log() const;

  Sandbox& sandbox_;
  std::optional<Process> process_;
  std::string url_;
};

}  // namespace rigbench::testing
