#pragma once

#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "launch/keeper.h"

namespace rigbench::launch {

// A private folder for twins and model links, removed with its owner. It is in the user's cache, as /tmp may be RAM.
// Creating one clears any that a power cut left.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  std::optional<Keeper> keeper_;
};

}  // namespace rigbench::launch
