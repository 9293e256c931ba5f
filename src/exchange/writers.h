#pragma once

#include <iosfwd>

#include "exchange/extract.h"

// The formats of `rigbench export`. docs/exchange.md describes each.
namespace rigbench::exchange {

void write_csv(Extract& extract, std::ostream& out);
void write_json(Extract& extract, std::ostream& out);

}  // namespace rigbench::exchange
