#pragma once

#include <string>
#include <string_view>

namespace rigbench::exchange {

// Text that neither a spreadsheet nor a terminal acts on. A would-be formula gets a leading apostrophe, and control
// characters other than line feeds become their Unicode pictures, such as U+241B for escape.
std::string guard(std::string_view text);

// Undoes guard.
std::string unguard(std::string_view text);

// Appends the text, guarded, and quoted if it needs to be.
void append_csv_text(std::string& line, std::string_view text);

}  // namespace rigbench::exchange
