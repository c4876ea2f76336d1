// A graph's weights on the card, in the order that the fused kernels read them.
#pragma once

#include <optional>
#include <vector>

#include "backend/cuda/device.h"
#include "backend/cuda/kernels/strip.h"
#include "net/graph.h"

namespace kiai::cuda::fused {

// Each accessor takes the tensor that an op makes. Channels are padded with zeros.
class Constants {
 public:
  Constants(Device& device, const Graph& graph);

  const Unit* weights(TensorId conv) const { return memory_->at<Unit>(offsets_[conv].factors); }
  // A norm's scale, or the frequencies of an Attention.
  const float* factors(TensorId op) const { return memory_->at<float>(offsets_[op].factors); }
  const float* bias(TensorId op) const { return memory_->at<float>(offsets_[op].bias); }

 private:
  struct Offsets {
    std::size_t factors = 0;
    std::size_t bias = 0;
  };

  std::vector<Offsets> offsets_;
  std::optional<DeviceMemory> memory_;
};

}  // namespace kiai::cuda::fused
