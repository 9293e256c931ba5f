#pragma once

#include "base/clock.h"
#include "base/interrupt.h"

namespace rigbench::testing {

// Whether the condition comes true. The limit only keeps a broken test from hanging.
template <typename Condition>
bool eventually(const Condition& holds, double seconds = 120) {
  for (const double deadline = now_s() + seconds; now_s() < deadline; pause_for(0.01)) {
    if (holds()) return true;
  }
  return false;
}

}  // namespace rigbench::testing
