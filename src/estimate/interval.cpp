#include "estimate/interval.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace rigbench::estimate {
namespace {

// Outside the data nothing can be fitted, so these are judgements. They add in quadrature.
constexpr double kNoHeldOutRows = 0.55;
constexpr double kUnseenDecode = 0.2;
constexpr double kUnseenPrefill = 0.35;
constexpr double kGuessedRates = 0.5;  // On the time spent computing.
constexpr double kBeyondData = 0.5;    // On the time spent in the term that is extrapolated.
constexpr double kAssumedCpu = 0.4;
constexpr double kSpilled = 0.25;
constexpr double kOddLayers = 0.25;
constexpr double kPerYearTooOld = 0.2;

constexpr double kFar = 1.5;  // Times the edge of the data.
constexpr double kWorthSaying = 0.05;

class Widening {
 public:
  // Stages' errors are taken to agree, so those for one reason add up.
  void add(double width, const std::string& reason) {
    const auto known = std::ranges::find(parts_, reason, &Part::reason);
    (known == parts_.end() ? parts_.emplace_back(Part{reason}) : *known).width += width;
  }

  Spread on(double base) const {
    Spread spread{base};
    for (const Part& part : parts_) {
      spread.width = std::hypot(spread.width, part.width);
      if (part.width >= kWorthSaying) spread.reasons.push_back(part.reason);
    }
    return spread;
  }

 private:
  struct Part {
    std::string reason;
    double width = 0;
  };
  std::vector<Part> parts_;
};

bool has_small_weights(const Work& work) {
  constexpr auto kSmall = static_cast<std::size_t>(Packing::small);
  return work.dense[kSmall] + work.experts[kSmall] > 0;
}

// `shares` are the stage's times over the whole token's.
void widen_for_hardware(Widening& widening, const Stage& stage, Phase phase, const Times& shares,
                        const Parameters& parameters) {
  const Chip& chip = stage.chip;
  const std::string_view backend = name_of(chip.backend);
  const double unseen = (phase == Phase::decode ? kUnseenDecode : kUnseenPrefill) * shares.total();
  if (chip.backend != Backend::cpu && !parameters.find(kRows, chip.group(Group::kernels))) {
    widening.add(unseen,
                 fmt::format("nothing with the architecture of {} has been measured on {}", chip.name, backend));
  }
  if (chip.bytes_per_s / 1e9 > kFar * parameters.find(kMostBandwidth, backend).value_or(HUGE_VAL)) {
    widening.add(unseen, fmt::format("{} is far faster than anything measured on {}", chip.name, backend));
  }
  if (chip.rates_guessed) {
    widening.add(kGuessedRates * shares[Limit::compute],
                 fmt::format("the computing power of {} is a guess", chip.name));
  }
}

void widen_for_work(Widening& widening, const Setup& setup, const Stage& stage, const Test& test, const Times& shares,
                    const Parameters& parameters) {
  const std::string_view backend = name_of(stage.chip.backend);
  if (const auto deepest = parameters.find(kDeepest, backend); deepest && test.mean_depth() > kFar * *deepest) {
    widening.add(kBeyondData * shares[Limit::attention],
                 fmt::format("measurements on {} end at a depth of {:.0f} tokens", backend, *deepest));
  }
  if (const auto least = parameters.find(kLeastWeights, "all"); least && setup.read_bytes() / 1e9 * kFar < *least) {
    widening.add(kBeyondData * std::max(shares[Limit::latency], shares.total() / 2),
                 "the model is far smaller than those with careful measurements");
  }
  if (has_small_weights(stage.work) && test.phase == Phase::decode) {
    widening.add(kBeyondData * shares[Limit::compute], "few measurements use weights of under 4 bits");
  }
  if (stage.spilled) {
    widening.add(kSpilled * shares.total(), "few measurements have part of the model in RAM");
    if (setup.cpu_assumed && test.phase == Phase::decode) {
      widening.add(kAssumedCpu * shares.total(), "the rig names no CPU");
    }
  }
}

}  // namespace

std::string kind_of(const Setup& setup, Backend backend) {
  if (backend == Backend::rocm || backend == Backend::vulkan) return "rocm and vulkan";
  if (backend != Backend::cuda) return std::string(name_of(backend));
  const auto is_old = [](const Stage& stage) {
    return !stage.spilled && !contains(stage.chip.group(Group::family), "tensor");
  };
  if (std::ranges::any_of(setup.decode, is_old)) return "cuda without tensor cores";
  return std::ranges::count(setup.decode, false, &Stage::spilled) > 1 ? "cuda on several GPUs" : "cuda";
}

std::string spread_name(Phase phase) {
  return fmt::format("{}_spread", name_of(phase));
}

Spread spread_of(const Setup& setup, const Test& test, const std::vector<Times>& times, const Parameters& parameters) {
  double total = 0;
  for (const Times& part : times) total += part.total();
  double base = 0;
  Widening widening;
  for (std::size_t index = 0; index < times.size(); ++index) {
    const Stage& stage = setup.stages(test.phase)[index];
    const Backend backend = stage.chip.backend;
    Times shares;
    shares.add(times[index], 1 / total);
    if (const auto known = parameters.find(spread_name(test.phase), kind_of(setup, backend))) {
      // A harder kind is never surer than its backend's plain one, whatever its few rows say.
      base += std::max(*known, parameters.find(spread_name(test.phase), name_of(backend)).value_or(0)) * shares.total();
    } else {
      widening.add(kNoHeldOutRows * shares.total(),
                   fmt::format("too few devices have a {} speed on {}", name_of(test.phase), name_of(backend)));
    }
    widen_for_hardware(widening, stage, test.phase, shares, parameters);
    widen_for_work(widening, setup, stage, test, shares, parameters);
  }
  if (setup.unusual_layers) widening.add(kOddLayers, "no model with recurrent or latent attention has been measured");
  const auto oldest = parameters.find(kOldestBuild, name_of(setup.backend));
  if (const auto build = setup.settings.build; build && oldest && *build < *oldest) {
    widening.add(kPerYearTooOld * std::min(*oldest - *build, 3.0),
                 fmt::format("the oldest build measured on {} is of {}", name_of(setup.backend), month_of(*oldest)));
  }
  return widening.on(base);
}

}  // namespace rigbench::estimate
