#include "estimate/fit.h"

#include "model/quant_mix.h"
#include "model/resolve.h"

namespace rigbench::estimate {

std::optional<std::uint32_t> max_context(const model::Model& model, const Capacity& capacity, Load load) {
  load.gpu_layers.reset();
  std::uint32_t fitting = 0;
  std::uint32_t too_long = model.shape.context + 1;
  while (too_long - fitting > 1) {
    load.context = fitting + (too_long - fitting) / 2;
    const std::optional<bool> fits = place(model, capacity, load).fits;
    if (!fits) return std::nullopt;
    (*fits ? fitting : too_long) = load.context;
  }
  return fitting;
}

std::optional<std::string> best_quant(const model::Model& model, const Capacity& capacity, Load load) {
  load.gpu_layers.reset();
  for (const std::string& quant : model::known_quants()) {
    // Models are published in 16 bits, so more add nothing.
    if (quant == "f32") continue;
    // A file's own sizes beat those computed for its quantisation.
    const std::optional<model::Model> other = quant == model.quant ? model : model::requantised(model, quant);
    if (other && place(*other, capacity, load).fits == true) return quant;
  }
  return std::nullopt;
}

}  // namespace rigbench::estimate
