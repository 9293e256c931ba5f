#include "estimate/prediction.h"

#include <algorithm>
#include <cmath>

#include "estimate/interval.h"
#include "estimate/published.h"

namespace rigbench::estimate {
namespace {

constexpr double kDoubtOfOwn = 0.02;
// No setting differs at this likeness; only the depth does, a little.
constexpr double kSameCase = 0.7;
// A machine repeats itself no better from day to day.
constexpr double kLeastWidth = 0.03;

void add_sources(std::vector<std::string>& sources, std::span<const Observation> observations, Phase phase) {
  for (const Observation& observation : observations) {
    if (observation.test.phase == phase && std::ranges::count(sources, observation.source) == 0) {
      sources.push_back(observation.source);
    }
  }
}

// How far measurements of the same case lie from the answer. A few samples' own interval is vast, but they leave
// nobody less sure than the formulas alone.
double width_of_repeats(std::span<const Observation> repeats, double factor, double unmeasured_width) {
  double scatter = kLeastWidth;
  double surest = unmeasured_width;
  for (const Observation& repeat : repeats) {
    const double expected = factor * modelled_tps(*repeat.setup, repeat.test, fitted_parameters());
    scatter = std::max(scatter, std::abs(std::log(repeat.tps / expected)));
    if (const auto error = repeat.relative_error) surest = std::min(surest, std::log1p(*error));
  }
  return std::max(scatter, surest);
}

}  // namespace

const std::vector<Observation>& Predictor::published_of(const Chip& chip) {
  const bool on_cpu = chip.backend == Backend::cpu;
  const auto [entry, is_new] = published_.try_emplace({chip.name, on_cpu});
  if (is_new) {
    entry->second = published_speeds(chip.name);
    std::erase_if(entry->second, [&](const Observation& observation) { return !refines(observation, chip.backend); });
  }
  return entry->second;
}

std::optional<Speed> Predictor::predict(const Setup& setup, const Test& test, std::span<const Observation> own) {
  const Parameters& parameters = fitted_parameters();
  std::vector<Observation> repeats;
  std::ranges::copy_if(own, std::back_inserter(repeats),
                       [&](const Observation& observation) { return likeness(observation, setup, test) >= kSameCase; });
  if (repeats.empty() && (setup.placement.overflows || setup.placement.ram_holds == false)) return std::nullopt;

  Speed speed{.same_case_measured = !repeats.empty()};
  if (speed.same_case_measured) own = repeats;
  const Correction by_own = correction_from(own, setup, test, parameters, repeats.empty() ? kDoubtOfOwn : 0);
  const std::vector<Stage>& stages = setup.stages(test.phase);
  std::vector<Times> times(stages.size());
  Correction by_others;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const Chip& chip = stages[stage].chip;
    if (stage == 0 || chip.name != stages[stage - 1].chip.name || chip.backend != stages[stage - 1].chip.backend) {
      by_others = correction_from(published_of(chip), setup, test, parameters, kDoubtOfPublished);
      add_sources(speed.sources, published_of(chip), test.phase);
    }
    // Published speeds fill in what the user's own leave open.
    const double factor = by_own.factor * std::pow(by_others.factor, 1 - by_own.trust);
    times[stage].add(stage_times(setup, stage, test, parameters), 1 / factor);
    speed.times.add(times[stage]);
  }
  if (!speed.sources.empty()) speed.basis = store::Basis::published;
  if (by_own.trust >= 0.5) {
    speed.basis = store::Basis::measured;
    speed.sources.clear();
    add_sources(speed.sources, own, test.phase);
  }

  Spread spread = spread_of(setup, test, times, parameters);
  if (speed.same_case_measured) spread = {width_of_repeats(repeats, by_own.factor, spread.width)};
  const double tps = 1 / speed.times.total();
  speed.tps = {.value = tps, .low = tps / std::exp(spread.width), .high = tps * std::exp(spread.width)};
  speed.widened_because = std::move(spread.reasons);
  return speed;
}

}  // namespace rigbench::estimate
