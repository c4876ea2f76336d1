// Finds the transformer layers that the chain kernels can run. See kernels/chain_args.h.
#pragma once

#include <optional>
#include <vector>

#include "net/graph.h"

namespace kiai::cuda::fused {

// Ops are named by the tensors that they make.
struct ChainStage {
  struct FeedForward {
    TensorId projection;
    TensorId norm;
    TensorId gate;
    TensorId up;
    TensorId down;
  };
  struct Bottleneck {
    TensorId inner_norm;
    TensorId up;
    TensorId outer_norm;
    TensorId down;
  };
  struct Qkv {
    TensorId norm;
    TensorId conv;
    TensorId attention;  // The next stage.
  };

  TensorId first_op() const { return feed_forward ? feed_forward->projection : qkv->norm; }
  TensorId last_op() const { return qkv ? qkv->conv : output; }

  int width = 0;
  // The trunk before and after. A chain with only the qkv link leaves it as it is.
  TensorId input = kNoTensor;
  TensorId output = kNoTensor;
  std::optional<FeedForward> feed_forward;
  std::optional<Bottleneck> bottleneck;
  std::optional<Qkv> qkv;
};

// For each tensor, the ops that read it, once for each operand.
using Readers = std::vector<std::vector<TensorId>>;

// The longest run of chains that starts with the op `first`; empty if there is none. With their
// attentions they cover every op from there to the last one's output.
std::vector<ChainStage> find_chains(const Graph& graph, const Readers& readers, TensorId first,
                                    int widest);

}  // namespace kiai::cuda::fused
