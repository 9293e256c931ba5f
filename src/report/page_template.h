#pragma once

#include <string_view>

namespace rigbench::report {

// The page built from web/, either side of its data. web/build.mjs generates the definitions.
extern const std::string_view kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace rigbench::report
