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

#include "net/formats/native/safetensors.h"
#include "net/model/architecture.h"

namespace kiai::train {

inline constexpr double kNormEpsilon = 1e-5;

// A state with a tensor of this name has running statistics that were not measured on data, as when
// it comes from an exported net. The learner fits them before its first step.
inline constexpr const char* kUnfittedNorms = "unfitted-norms";

// The recent norm of the gradients, by which the next ones are clipped. A state may lack it.
inline constexpr const char* kTypicalGradientNorm = "typical-gradient-norm";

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

std::vector<Parameter> list_parameters(const net::NetShape& shape, const net::Model& model);
// These and all that follow are of a net with the heads of its family's targets.
std::vector<Parameter> list_parameters(const net::NetShape& shape,
                                       go::BoardSize size = net::kFullBoard);

// Random weights. The output layers are zero, so the first net guesses uniformly.
net::TensorMap initial_state(const net::NetShape& shape, std::uint64_t seed,
                             go::BoardSize size = net::kFullBoard);

// Throws unless `state` has exactly the tensors of `shape`, all finite and of a sane size.
void validate_state(const net::NetShape& shape, const net::TensorMap& state,
                    go::BoardSize size = net::kFullBoard);

// The averaged weights, with the norms folded in and the auxiliary outputs dropped.
net::Graph export_graph(const net::NetShape& shape, const net::TensorMap& state,
                        go::BoardSize size = net::kFullBoard);

}  // namespace kiai::train
