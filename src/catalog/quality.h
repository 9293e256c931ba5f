#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How good models are, and what quantisation costs them.
namespace rigbench::catalog {

inline constexpr std::string_view kOpenLlmAverage = "open_llm_average";
inline constexpr std::string_view kMmluPro = "mmlu_pro";
// Differences mean something; ratios do not.
inline constexpr std::string_view kArenaElo = "arena_elo";

struct Score {
  std::string model;
  std::string benchmark;
  double score = 0;
  std::vector<std::string> sources;
  std::optional<std::string> as_of;
};

// By the model's name in the catalog.
std::vector<Score> scores_of(std::string_view model);

// Lower is better for both.
struct QuantQuality {
  std::string model;
  std::string quant;
  bool imatrix = false;  // Made with an importance matrix.
  std::optional<double> perplexity;
  std::optional<double> kl_divergence;  // From the unquantised model.
  std::vector<std::string> sources;
};

std::vector<QuantQuality> quant_quality_of(std::string_view model);

}  // namespace rigbench::catalog
