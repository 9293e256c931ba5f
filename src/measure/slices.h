#pragma once

#include <memory>

#include "measure/sampler.h"
#include "measure/workshop.h"

namespace rigbench::measure {

// Measures two shallow copies of the group's twin in turn, and extends each pair of readings to the full depth.
std::unique_ptr<Sampler> make_slices(Workshop& workshop, const study::Group& group);

}  // namespace rigbench::measure
