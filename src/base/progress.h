#pragma once

#include <string>

namespace rigbench {

// How long work tells the user what it is doing. Never called on the timed path.
class Progress {
 public:
  virtual ~Progress() = default;

  // Something that the user should know.
  virtual void note(const std::string& text) = 0;
  // What is happening now.
  virtual void step(const std::string& text) = 0;
  // The same, for a step that ends in a result and so needs no line of its own in a log.
  virtual void sampling(const std::string& text) = 0;
  // How far the step has come.
  virtual void bytes(double done, double total) = 0;
  // A finished piece of the work, and the share of the whole that is now done.
  virtual void result(const std::string& text, double share_done) = 0;
};

}  // namespace rigbench
