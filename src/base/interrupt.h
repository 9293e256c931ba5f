#pragma once

namespace rigbench {

// From here on the first Ctrl-C, SIGTERM or SIGHUP only raises a flag, so that destructors can clean up.
// A second Ctrl-C ends the program at once. The caller must then check the flag in every long loop.
void catch_interrupts();

void throw_if_interrupted();

// Sleeps, or throws Interrupted.
void pause_for(double seconds);

}  // namespace rigbench
