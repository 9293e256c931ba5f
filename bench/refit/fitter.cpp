#include "fitter.h"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "priors.h"

namespace rigbench::refit {
namespace {

using Eigen::Index;
using estimate::Group;
using estimate::Observation;
using estimate::Parameters;
using estimate::Phase;
using estimate::Terms;

// As logarithms: a row's own scatter, and what all rows of a device, or of a run, have in common.
struct Scatter {
  double row;
  double shared;
};
constexpr Scatter kDecodeScatter{0.05, 0.04};
constexpr Scatter kPrefillScatter{0.08, 0.07};
constexpr double kNoisyScatter = 3;
// A run with more rows than this is a sweep, whose rows are far from independent.
constexpr double kIndependentRows = 4;

// Student's t for both rows and designs: some are far off for reasons that no term covers.
constexpr double kRowFreedom = 3;
constexpr double kDesignFreedom = 4;

constexpr int kSteps = 12;
constexpr int kPlainSteps = 3;  // Until the terms are roughly right, every row looks like an outlier.
constexpr double kLongestStep = 0.7;
constexpr double kNudge = 1e-5;

double student_weight(double deviations, double freedom) {
  return (freedom + 1) / (freedom + deviations * deviations);
}

// Penalised least squares on the logarithm of speed, by Gauss-Newton steps with reweighting.
class Problem {
 public:
  Problem(const Rows& rows, Phase phase, const Parameters& reach)
      : priors_(phase == Phase::decode ? std::span<const Prior>(kDecodePriors) : kPrefillPriors) {
    const auto is_fitted = [&](const Observation& row) { return row.test.phase == phase && !is_offload_sweep(row); };
    std::map<std::string, double> run_rows;
    for (const Observation& row : rows) run_rows[run_of(row)] += is_fitted(row) ? 1 : 0;
    const Scatter scatter = phase == Phase::decode ? kDecodeScatter : kPrefillScatter;
    for (const Observation& row : rows) {
      if (!is_fitted(row)) continue;
      const double noise = row.noisy ? kNoisyScatter : 1;
      Equation equation{&row, reach.age_of(row.setup->settings.build, row.setup->backend),
                        scatter.row * noise * std::sqrt(std::max(1.0, run_rows[run_of(row)] / kIndependentRows))};
      for (const Prior& prior : priors_) equation.factors.push_back(factors_of(prior, row.setup->decode.front().chip));
      equation.offsets = {unknown({"", device_of(row)}, {scatter.shared, true}),
                          unknown({"", run_of(row)}, {scatter.shared * noise, true})};
      equations_.push_back(std::move(equation));
    }
    logs_.setZero(std::ssize(beliefs_));
  }

  void solve() {
    for (int step = 0; step < kSteps; ++step) {
      const Eigen::VectorXd change = next_step(step >= kPlainSteps);
      const double longest = change.cwiseAbs().maxCoeff();
      logs_ += change * std::min(1.0, kLongestStep / longest);
    }
  }

  // The offsets of devices and runs only keep their errors out of the terms, and are dropped.
  void write_to(Parameters& parameters) const {
    for (const auto& [key, index] : unknowns_) {
      if (!key.first.empty()) parameters.values[key] = std::exp(logs_[index]);
    }
    for (const Prior& prior : priors_) parameters.values.at({name_of(prior), "all"}) *= prior.centre;
  }

 private:
  struct Belief {
    double spread;
    bool heavy_tailed;
  };
  struct Equation {
    const Observation* row;
    double age;
    double scatter;
    std::vector<std::vector<Index>> factors;  // For each prior.
    std::vector<Index> offsets;
  };
  using Slopes = std::vector<std::pair<Index, double>>;

  static std::string name_of(const Prior& prior) {
    return std::string(estimate::kTermNames.at(static_cast<std::size_t>(prior.term)));
  }

  Index unknown(const std::pair<std::string, std::string>& key, Belief belief) {
    const auto [entry, is_new] = unknowns_.try_emplace(key, std::ssize(beliefs_));
    if (is_new) beliefs_.push_back(belief);
    return entry->second;
  }

  std::vector<Index> factors_of(const Prior& prior, const estimate::Chip& chip) {
    std::vector<Index> factors;
    for (std::size_t group = 0; group < estimate::kGroups; ++group) {
      if (prior.spreads[group] == 0 || chip.groups[group].empty()) continue;
      const bool is_design = static_cast<Group>(group) == Group::architecture;
      factors.push_back(unknown({name_of(prior), chip.groups[group]}, {prior.spreads[group], is_design}));
    }
    return factors;
  }

  static double log_seconds(const Equation& equation, const Terms& terms) {
    const Observation& row = *equation.row;
    double seconds = 0;
    for (std::size_t stage = 0; stage < row.setup->decode.size(); ++stage) {
      seconds += stage_times(*row.setup, stage, row.test, terms, equation.age).total();
    }
    return std::log(seconds);
  }

  // Gives the row's error, and fills in how its modelled time changes with each unknown.
  double linearise(const Equation& equation, Slopes& slopes) const {
    Terms terms;
    for (std::size_t at = 0; at < priors_.size(); ++at) {
      double sum = 0;
      for (const Index factor : equation.factors[at]) sum += logs_[factor];
      terms[priors_[at].term] = priors_[at].centre * std::exp(sum);
    }
    const double modelled = log_seconds(equation, terms);
    slopes.clear();
    for (std::size_t at = 0; at < priors_.size(); ++at) {
      Terms nudged = terms;
      nudged[priors_[at].term] *= 1 + kNudge;
      const double slope = (log_seconds(equation, nudged) - modelled) / kNudge;
      if (slope == 0) continue;
      for (const Index factor : equation.factors[at]) slopes.emplace_back(factor, slope);
    }
    double error = -std::log(equation.row->tps) - modelled;
    for (const Index offset : equation.offsets) {
      slopes.emplace_back(offset, 1);
      error -= logs_[offset];
    }
    return error;
  }

  Eigen::VectorXd next_step(bool robust) const {
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(logs_.size(), logs_.size());
    Eigen::VectorXd pull(logs_.size());
    for (Index index = 0; index < logs_.size(); ++index) {
      const Belief& belief = beliefs_[static_cast<std::size_t>(index)];
      const double tail = belief.heavy_tailed ? student_weight(logs_[index] / belief.spread, kDesignFreedom) : 1;
      normal(index, index) = tail / (belief.spread * belief.spread);
      pull[index] = -logs_[index] * normal(index, index);
    }
    Slopes slopes;
    for (const Equation& equation : equations_) {
      const double error = linearise(equation, slopes);
      const double weight =
          (robust ? student_weight(error / equation.scatter, kRowFreedom) : 1) / (equation.scatter * equation.scatter);
      for (const auto& [one, slope] : slopes) {
        pull[one] += weight * slope * error;
        for (const auto& [other, other_slope] : slopes) normal(other, one) += weight * slope * other_slope;
      }
    }
    return normal.llt().solve(pull);
  }

  std::span<const Prior> priors_;
  std::map<std::pair<std::string, std::string>, Index> unknowns_;
  std::vector<Belief> beliefs_;
  std::vector<Equation> equations_;
  Eigen::VectorXd logs_;
};

Parameters reach_of(const Rows& rows) {
  Parameters reach;
  const auto extend = [&](std::string_view name, const std::string& group, double value, bool upwards) {
    double& edge = reach.values.try_emplace({std::string(name), group}, value).first->second;
    edge = upwards ? std::max(edge, value) : std::min(edge, value);
  };
  for (const Observation& row : rows) {
    if (is_offload_sweep(row)) continue;
    const estimate::Chip& chip = row.setup->decode.front().chip;
    const std::string& backend = chip.group(Group::backend);
    if (const auto build = row.setup->settings.build) {
      extend(estimate::kOldestBuild, backend, *build, false);
      extend(estimate::kNewestBuild, "all", *build, true);
    }
    extend(estimate::kDeepest, backend, row.test.mean_depth(), true);
    extend(estimate::kMostBandwidth, backend, chip.bytes_per_s / 1e9, true);
    if (row.noisy) continue;
    extend(estimate::kLeastWeights, "all", row.setup->read_bytes() / 1e9, false);
    if (!chip.group(Group::kernels).empty())
      reach.values[{std::string(estimate::kRows), chip.group(Group::kernels)}] += 1;
  }
  return reach;
}

}  // namespace

const std::string& device_of(const Observation& row) {
  return row.setup->decode.front().chip.name;
}

bool is_offload_sweep(const Observation& row) {
  return row.setup->settings.load.gpu_layers.has_value();
}

std::string run_of(const Observation& row) {
  const estimate::Setup& setup = *row.setup;
  return fmt::format("{}x {}, {}, {}, {}", setup.decode.size(), device_of(row), name_of(setup.backend), row.source,
                     estimate::month_of(setup.settings.build.value_or(0)));
}

Parameters fit(const Rows& rows) {
  Parameters parameters = reach_of(rows);
  for (const Phase phase : {Phase::decode, Phase::prefill}) {
    Problem problem(rows, phase, parameters);
    problem.solve();
    problem.write_to(parameters);
  }
  return parameters;
}

}  // namespace rigbench::refit
