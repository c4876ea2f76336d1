// Rounds the weights of one output channel to INT8.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kiai::backend::cuda::fused {

// The least step that cuts off none of the weights. It is never zero.
float int8_step_of(std::span<const float> weights);

// The weights in whole steps. Their inputs have a mean square near 1, and these means.
//
// Rounding each to the nearest would shift the channel's sum the same way at every point, which
// harms a net far more than noise does. So later weights make up for the shift of earlier ones.
std::vector<std::int8_t> round_to_int8(std::span<const float> weights, float step,
                                       std::span<const float> input_means);

}  // namespace kiai::backend::cuda::fused
