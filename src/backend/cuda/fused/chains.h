// Finds the transformer layers that the chain kernels can run. See
// kernels/transformer/chain_args.h.
#pragma once

#include <optional>
#include <vector>

#include "net/graph/graph.h"

namespace kiai::backend::cuda::fused {

// Ops are named by the tensors that they make.
struct ChainStage {
  struct FeedForward {
    net::TensorId projection;
    net::TensorId norm;
    net::TensorId gate;
    net::TensorId up;
    net::TensorId hidden;
    net::TensorId down;
  };
  struct Bottleneck {
    net::TensorId inner_norm;
    net::TensorId up;
    net::TensorId outer_norm;
    net::TensorId down;
  };
  struct Qkv {
    net::TensorId norm;
    net::TensorId conv;
    net::TensorId attention;  // The next stage.
  };

  net::TensorId first_op() const { return feed_forward ? feed_forward->projection : qkv->norm; }
  net::TensorId last_op() const { return qkv ? qkv->conv : output; }

  int width = 0;
  // The trunk before and after. A chain with only the qkv link leaves it as it is.
  net::TensorId input = net::kNoTensor;
  net::TensorId output = net::kNoTensor;
  std::optional<FeedForward> feed_forward;
  std::optional<Bottleneck> bottleneck;
  std::optional<Qkv> qkv;
};

// For each tensor, the ops that read it, once for each operand.
using Readers = std::vector<std::vector<net::TensorId>>;

// The longest run of chains that starts with the op `first`; empty if there is none. With their
// attentions they cover every op from there to the last one's output.
std::vector<ChainStage> find_chains(const net::Graph& graph, const Readers& readers,
                                    net::TensorId first);

}  // namespace kiai::backend::cuda::fused
