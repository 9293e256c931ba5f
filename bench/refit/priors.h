#pragma once

#include <array>

#include "estimate/speed.h"

namespace rigbench::refit {

// What is believed of a term before any row is seen.
struct Prior {
  estimate::Term term;
  double centre;
  // How far the logarithm of each estimate::Group's factor may stray from zero. Zero: the group has no factor.
  std::array<double, estimate::kGroups> spreads;
};

using enum estimate::Term;

// clang-format off
inline constexpr auto kDecodePriors = std::to_array<Prior>({
    //                          all  backend family design kernels memory package
    {bandwidth_loss,     0.08,  {0.4,  0.4,   0,     0.3,   0,      0.6,   0}},
    {layer_s,            40e-6, {1,    0.5,   0.3,   0.2,   0.1,    0,     0.4}},
    {routed_layer,       1.7,   {0.4,  0.25}},
    {layer_per_year,     1.25,  {0.1,  0.07}},
    {unpack,             4,     {1,    0.4,   0.3,   0.3,   0.15}},
    {unpack_float,       1,     {0.3,  0.2}},
    {unpack_k,           1.3,   {0.3,  0.2}},
    {unpack_small,       2,     {0.5,  0.2}},
    {hiding,             0.5,   {0.1,  0.15}},
    {cache_flash,        1.15,  {0.1,  0.07}},
    {cache_plain,        1.3,   {0.2,  0.15}},
    {attend_flash,       6,     {0.5,  0.7,   0,     0.2}},
    {attend_plain,       10,    {1,    0.5,   0,     0.3}},
    {handover_s,         2e-4,  {1,    0.7}},
});

inline constexpr auto kPrefillPriors = std::to_array<Prior>({
    {kernels,            1,     {0.01, 0.1,   0.3,   0.25,  0.1}},
    {kernels_per_year,   1.1,   {0.05, 0.05}},
    {multiply,           1,     {0.4,  0.2}},
    {convert,            0.15,  {1,    0.3}},
    {convert_float,      0.5,   {0.5,  0.4}},
    {convert_k,          1.3,   {0.3,  0.2,   0,     0.1}},
    {emulate_bf16,       1.1,   {0.1,  0,     0,     0.3}},
    {experts,            2,     {0.5,  0.3}},
    {weight_passes,      1.3,   {0.3,  0.2}},
    {activation_bytes,   150,   {1,    0.5}},
    {batch_layer_s,      2e-4,  {1,    0.5}},
    {batch_attend_flash, 3,     {0.2,  0.6,   0,     0.3}},
    {batch_attend_plain, 4,     {0.7,  0.5,   0,     0.3}},
    {score_bytes,        16,    {0.7,  0.4}},
    {overlap,            0.5,   {0.5,  0.5}},
});
// clang-format on

}  // namespace rigbench::refit
