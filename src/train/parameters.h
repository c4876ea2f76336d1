// The numbers that training keeps, by name. A state holds, for a parameter such as
// "block1.first.weight", the tensors "current/NAME" and "average/NAME"; "momentum/NAME" unless it
// is a statistic; and "variance/NAME" if AdamW trains it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/architecture.h"
#include "net/native_codec.h"
#include "net/safetensors.h"

namespace kiai {

// The trainer's outputs: the codec's, then targets that only help it learn.
enum AuxiliarySpatialOutput : std::uint8_t {
  kNextPolicyLogit = native::kSpatialOutputs,
  kSoftPolicyLogit,
  kTrainedSpatialOutputs
};
enum AuxiliaryVectorOutput : std::uint8_t {
  kNextPassLogit = native::kVectorOutputs,
  kSoftPassLogit,
  kShortTermValueLogits,  // Three horizons of win, loss and draw.
  kTrainedVectorOutputs = kShortTermValueLogits + 9
};

inline constexpr double kNormEpsilon = 1e-5;

struct Parameter {
  // Each group is one flat tensor in the trainer, so an update is a few kernels for the whole net.
  enum Group : std::uint8_t {
    kTower,       // Weights of one shape, for Muon.
    kWeights,     // AdamW, with decay.
    kOffsets,     // Gains and biases: AdamW, without decay.
    kStatistics,  // Batch norm's running means and variances.
    kGroups
  };

  std::string name;
  Group group;
  std::vector<std::int64_t> shape;  // Weights are [out][ky][kx][in].
  float initial_mean = 0;
  float initial_spread = 0;

  std::int64_t size() const;
};

std::vector<Parameter> list_parameters(NetShape shape);

// Random weights. The output layers are zero, so the first net has no opinions at all.
TensorMap initial_state(NetShape shape, std::uint64_t seed);

// Throws unless `state` has exactly the tensors of `shape`, all finite and of a sane size.
void validate_state(NetShape shape, const TensorMap& state);

// The averaged weights, with batch norm folded in and the auxiliary outputs dropped.
Graph export_graph(NetShape shape, const TensorMap& state);

}  // namespace kiai
