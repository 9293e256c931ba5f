#pragma once

#include <cstdint>
#include <string>

namespace rigbench::measure {

// Writes the text of each request so that no prompt cache can help with it.
class PromptWriter {
 public:
  // The random start keeps apart runs that share a server.
  PromptWriter();

  // A fresh number, then `depth` words of one token each, then the prompt.
  std::string write(const std::string& prompt, int depth);

 private:
  std::uint32_t counter_;
};

}  // namespace rigbench::measure
