#pragma once

#include <filesystem>
#include <memory>

#include "exchange/batch.h"
#include "exchange/row.h"

// The formats of `rigbench import`. docs/exchange.md describes each.
namespace rigbench::exchange {

// Detects the format and reads the whole file; "-" is standard input. Throws InputError.
std::unique_ptr<Batch> read_results(const std::filesystem::path& path, const ImportOptions& options);

// Each gives false, having added nothing, if the text is not in its format.
bool read_own_csv(const Source& source, Batch& batch);
bool read_own_json(const Source& source, Batch& batch);
bool read_benchdaddi(const Source& source, Batch& batch);
bool read_llama_bench_csv(const Source& source, Batch& batch);
bool read_llama_bench_json(const Source& source, Batch& batch);
bool read_llama_bench_markdown(const Source& source, Batch& batch);
bool read_ollama_verbose(const Source& source, Batch& batch);

void read_database(const std::filesystem::path& path, Batch& batch);

}  // namespace rigbench::exchange
