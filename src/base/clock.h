#pragma once

#include <string>

namespace rigbench {

// Seconds on the monotonic clock. Every duration that we measure is a difference of two of these.
double now_s();

// The wall clock as 2026-01-31T23:59:59.123Z, which sorts as text.
std::string utc_now();

}  // namespace rigbench
