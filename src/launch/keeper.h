#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace rigbench::launch {

// A small process that cleans up if we die without doing so, even by kill -9. It waits on a pipe that only we hold.
// Destroying the Keeper dismisses it.
class Keeper {
 public:
  // It ends the process group, then runs the command, whose first word is a path.
  Keeper(std::optional<pid_t> group, const std::vector<std::string>& command);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

 private:
  Descriptor lifeline_;
  pid_t pid_ = -1;
};

}  // namespace rigbench::launch
