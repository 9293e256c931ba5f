#include "base/version.h"

namespace rigbench {

std::string_view version() {
  return RIGBENCH_VERSION;
}

}  // namespace rigbench
