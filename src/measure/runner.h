#pragma once

#include "measure/journal.h"
#include "measure/workshop.h"

namespace rigbench::measure {

// Takes every sample that the study still lacks. A failure is stored and the study goes on.
// Throws Interrupted, or InputError if the store cannot be written.
void run_study(Workshop& workshop, Journal& journal);

}  // namespace rigbench::measure
