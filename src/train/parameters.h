// The numbers that training keeps, by name. A state holds, for a parameter such as
// "block1.first.weight", the tensors "current/NAME" and "average/NAME"; "momentum/NAME" unless it
// is a statistic; "variance/NAME" if AdamW may train it; and, while SWAG averages it,
// "swag-mean/NAME" and "swag-variance/NAME".
//
// In all that follows, the board's size matters only to Leela Zero's family.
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

// A state with a tensor of this name has running statistics that no data has given, as when it
// comes from a folded net. The learner fits them before its first step.
inline constexpr const char* kUnfittedNorms = "unfitted-norms";

struct Parameter {
  // Each group is one flat tensor in the trainer, so an update is a few kernels for the whole net.
  enum Group : std::uint8_t {
    kTower,       // Muon.
    kWeights,     // AdamW, with decay.
    kOffsets,     // Gains and biases: AdamW, without decay.
    kStatistics,  // Running means and variances. Fixup has none.
    kGroups
  };

  std::string name;
  Group group;
  std::vector<std::int64_t> shape;  // Weights are [out][ky][kx][in].
  float initial_mean = 0;
  float initial_spread = 0;
  int input_runs = 1;  // A pooled input holds each channel three times.
  // With all such parameters of a block at zero, and no bias, the block changes nothing.
  bool silences_block = false;

  std::int64_t size() const;
};

std::vector<Parameter> list_parameters(const NetShape& shape, BoardSize size = kFullBoard);

// Random weights. The output layers are zero, so the first net has no opinions at all.
TensorMap initial_state(const NetShape& shape, std::uint64_t seed, BoardSize size = kFullBoard);

// Throws unless `state` has exactly the tensors of `shape`, all finite and of a sane size.
void validate_state(const NetShape& shape, const TensorMap& state, BoardSize size = kFullBoard);

// The averaged weights, with the norms folded in and the auxiliary outputs dropped.
Graph export_graph(const NetShape& shape, const TensorMap& state, BoardSize size = kFullBoard);

}  // namespace kiai
