// Rounds the weights of a 3x3 convolution to INT8, for one output channel at a time.
//
// Neighbouring points have similar values, so much of the error in a result comes from the sum of
// the errors in each input's nine taps. Where that sum is over half a step, the one or two taps
// that lose least by it are rounded the other way.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kiai::backend::cuda::tower {

class KernelRounder {
 public:
  // The size of one INT8 step in each input channel, which goes into its weights.
  explicit KernelRounder(std::vector<float> input_steps);

  // From [tap][input] to [tap][place_of(input)], where a tap may be longer. The largest weight
  // becomes 127. Returns the size of one step of their sums.
  float round(std::span<const float> weights, std::span<std::int8_t> row);

 private:
  void cancel_errors();

  std::vector<float> input_steps_;
  // By tap and input.
  std::vector<float> rounded_;
  std::vector<float> errors_;
  // By input.
  std::vector<float> error_sums_;
  std::vector<float> largest_;
};

}  // namespace kiai::backend::cuda::tower
