// Which ops of a transformer layer can run inside a 1x1 convolution beside them, and so need no
// pass over memory of their own. The CPU and OpenCL back ends follow it; CUDA fuses far more.
//
//   An RMS norm before   Its scale moves into the weights. The product reads the norm's input, and
//                        divides each point's sums by that point's root mean square.
//   A Multiply after     The product's result is multiplied by the other operand, the gate.
#pragma once

#include <optional>
#include <vector>

#include "net/graph/graph.h"

namespace kiai::backend {

// Ops are named by the tensors that they make.
class Fusion {
 public:
  // What a convolution does besides its own work.
  struct Extras {
    std::optional<float> norm_epsilon;
    net::TensorId gate = net::kNoTensor;

    bool any() const { return norm_epsilon || gate != net::kNoTensor; }
  };

  explicit Fusion(const net::Graph& graph);

  // Such an op does not run.
  bool is_absorbed(net::TensorId op) const { return stored_as_[op] != op; }
  const Extras& extras_of(net::TensorId conv) const { return extras_[conv]; }
  // For net::assign_buffers. A norm is stored as its input, and a Multiply as its convolution.
  const std::vector<net::TensorId>& stored_as() const { return stored_as_; }

 private:
  std::vector<net::TensorId> stored_as_;
  std::vector<Extras> extras_;
};

// The weights of a convolution that absorbs the norm before it.
std::vector<float> weights_with_norm(const net::Graph& graph, const net::Conv& conv);

}  // namespace kiai::backend
