// A graph's weights on the card, in the order that the fused kernels read them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "backend/cuda/device.h"
#include "backend/cuda/fused/schedule.h"
#include "backend/cuda/kernels/transformer/chain_int8_args.h"

namespace kiai::backend::cuda::fused {

// Each accessor takes the tensor that an op makes. Channels are padded with zeros.
class Constants {
 public:
  Constants(Device& device, const net::Graph& graph, const Schedule& schedule,
            const Int8Ranges& ranges, const Int8Means& means);

  const Unit* weights(net::TensorId conv) const {
    return memory_->at<Unit>(offsets_[conv].factors);
  }
  const Unit* weights(const ChainStage& chain) const {
    return memory_->at<Unit>(offsets_[chain.first_op()].chain_weights);
  }
  // A norm's scale, or the frequencies of an Attention.
  const float* factors(net::TensorId op) const { return memory_->at<float>(offsets_[op].factors); }
  const float* bias(net::TensorId op) const { return memory_->at<float>(offsets_[op].bias); }
  // See ConvArgs.
  const float* sum_steps(net::TensorId conv) const {
    return memory_->at<float>(offsets_[conv].sum_steps);
  }
  const float* int8_factors(net::TensorId op) const {
    return memory_->at<float>(offsets_[op].int8_factors);
  }

  bool has_int8_chains() const { return !int8_chains_.empty(); }
  // It then has its weights in both precisions.
  bool is_int8(const ChainStage& chain) const { return int8_chains_.contains(chain.first_op()); }
  // `args` are those of the whole chain in fp16.
  Int8ChainArgs int8_args(const ChainStage& chain, ChainArgs args) const;

 private:
  struct Offsets {
    std::size_t factors = 0;
    std::size_t bias = 0;
    std::size_t sum_steps = 0;
    std::size_t int8_factors = 0;
    std::size_t chain_weights = 0;
  };

  struct Int8Chain {
    std::size_t weights;
    std::size_t gate_steps;
    std::size_t qkv_steps;
    int stages;
  };

  std::vector<Offsets> offsets_;
  std::map<net::TensorId, Int8Chain> int8_chains_;  // By first op.
  std::optional<DeviceMemory> memory_;
};

}  // namespace kiai::backend::cuda::fused
