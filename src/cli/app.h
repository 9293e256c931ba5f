#pragma once

namespace rigbench::cli {

// Runs a command line and gives the exit code.
int run(int argc, char** argv);

}  // namespace rigbench::cli
