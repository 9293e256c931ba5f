#pragma once

#include <stdexcept>
#include <string>

namespace rigbench {

// The user can put this right: a bad flag, file, URL or database. Exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Runs `work`, and puts `where` (a flag, or a file and line) ahead of any InputError's message.
template <typename Work>
auto in_context(const std::string& where, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(where + ": " + error.what());
  }
}

// Ctrl-C, SIGTERM or SIGHUP. Exit code 130. Not a runtime_error, so that no handler of failures swallows it.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace rigbench
