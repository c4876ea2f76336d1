#include "backend/cuda/tower/kernel_rounder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/cuda/kernels/tower/tower_args.h"

// Self-play rounds a net every few seconds, so each inner loop is one that the compiler vectorises.
namespace kiai::backend::cuda::tower {
namespace {

constexpr int kKernelTaps = 9;

}  // namespace

KernelRounder::KernelRounder(std::vector<float> input_steps)
    : input_steps_(std::move(input_steps)),
      rounded_(kKernelTaps * input_steps_.size()),
      errors_(rounded_.size()),
      error_sums_(input_steps_.size()),
      largest_(input_steps_.size()) {}

float KernelRounder::round(std::span<const float> weights, std::span<std::int8_t> row) {
  constexpr float kRounder = 0x1.8p23F;  // A sum with it has no bits left for a fraction.
  const int inputs = static_cast<int>(input_steps_.size());
  std::ranges::fill(largest_, 1e-30F);
  for (int first = 0; first < kKernelTaps * inputs; first += inputs) {
    for (int i = 0; i < inputs; ++i) {
      largest_[i] = std::max(largest_[i], std::fabs(weights[first + i] * input_steps_[i]));
    }
  }
  const float factor = 127 / std::ranges::max(largest_);

  std::ranges::fill(error_sums_, 0.0F);
  for (int first = 0; first < kKernelTaps * inputs; first += inputs) {
    for (int i = 0; i < inputs; ++i) {
      const float exact = weights[first + i] * input_steps_[i] * factor;
      const float nearest = exact + kRounder - kRounder;
      rounded_[first + i] = nearest;
      errors_[first + i] = exact - nearest;
      error_sums_[i] += exact - nearest;
    }
  }
  cancel_errors();
  cancel_errors();

  for (int tap = 0; tap < kKernelTaps; ++tap) {
    const float* from = &rounded_[tap * inputs];
    std::int8_t* to = &row[tap * row.size() / kKernelTaps];
    for (int i = 0; i < inputs; ++i) {
      to[place_of(i)] = static_cast<std::int8_t>(from[i]);
    }
  }
  return 1 / factor;
}

// A weight stays within one step of its exact value, so none passes 127.
void KernelRounder::cancel_errors() {
  const int inputs = static_cast<int>(input_steps_.size());
  std::ranges::fill(largest_, 0.0F);
  for (int first = 0; first < kKernelTaps * inputs; first += inputs) {
    for (int i = 0; i < inputs; ++i) {
      largest_[i] = std::max(largest_[i], errors_[first + i] * error_sums_[i]);
    }
  }
  for (int first = 0; first < kKernelTaps * inputs; first += inputs) {
    for (int i = 0; i < inputs; ++i) {
      const float sum = error_sums_[i];
      const float error = errors_[first + i];
      const int changes =
          static_cast<int>(error * sum == largest_[i]) & static_cast<int>(std::fabs(sum) > 0.55F);
      const float change = std::copysign(static_cast<float>(changes), sum);
      rounded_[first + i] += change;
      errors_[first + i] = error - change;
      error_sums_[i] = sum - change;
    }
  }
}

}  // namespace kiai::backend::cuda::tower
