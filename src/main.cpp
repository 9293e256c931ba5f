#include "cli/app.h"

int main(int argc, char** argv) {
  return rigbench::cli::run(argc, argv);
}
