// Runs an op list on one position at a time.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/cpu/kernels.h"
#include "base/error.h"

namespace kiai::cpu {

// A graph with its numbers padded and packed for the kernels.
struct PackedNet final : LoadedNet {
  struct Numbers {
    std::vector<float> weights;  // Or an Affine's scale.
    std::vector<float> bias;
  };

  explicit PackedNet(const Graph& source);

  Graph graph;
  std::vector<Numbers> numbers;  // By op.
  std::vector<int> buffer_of;    // By tensor, counted within its kind.
  int margin = 0;                // Zero cells around the board: the widest kernel's radius.
};

// The activations of one thread, for one net and board size.
class Runner {
 public:
  Runner(const PackedNet& net, BoardSize size);

  void run(NetInput input, std::span<float> output_row);

 private:
  Cells cells_of(TensorId tensor) const;
  void run(const Conv& conv, TensorId result, const PackedNet::Numbers& numbers);
  void run(const Affine& affine, TensorId result, const PackedNet::Numbers& numbers);
  void run(const Pool& pool, TensorId result, const PackedNet::Numbers& numbers);
  [[noreturn]] static void run(const auto& /*op*/, TensorId, const PackedNet::Numbers&) {
    throw Error("the cpu back end cannot run this net; use --backend reference");
  }

  const PackedNet& net_;
  BoardSize size_;
  std::vector<int> board_cells_;
  std::vector<float> memory_;
  std::vector<TensorView> tensors_;
  std::vector<float> pool_scratch_;
};

}  // namespace kiai::cpu
