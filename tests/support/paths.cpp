#include "support/paths.h"

namespace rigbench::testing {

std::filesystem::path source_folder() {
  return SOURCE_DIR;
}

std::filesystem::path build_folder() {
  return BINARY_DIR;
}

}  // namespace rigbench::testing
