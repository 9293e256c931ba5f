#pragma once

#include <stdexcept>

namespace rigbench {

// The user can put this right: a bad flag, file, URL or database. Exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Ctrl-C, SIGTERM or SIGHUP. Exit code 130. Not a runtime_error, so that no handler of failures swallows it.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace rigbench
