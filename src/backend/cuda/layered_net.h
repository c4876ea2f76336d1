// Runs any op list layer by layer, with one mma.sync or element-wise kernel for each op.
#pragma once

#include <optional>
#include <vector>

#include "backend/cuda/device.h"
#include "backend/cuda/kernels/layered_args.h"
#include "net/graph.h"

namespace kiai::cuda {

struct LayeredKernels {
  explicit LayeredKernels(Device& device);

  CUmodule module;
  CUfunction input;
  CUfunction conv;
  CUfunction affine;
  CUfunction pool;
};

class LayeredNet {
 public:
  // All three outlive it.
  LayeredNet(Device& device, const LayeredKernels& kernels, const Graph& graph);

  // Device memory that `enqueue` needs for a batch.
  std::size_t scratch_bytes(BoardSize size, int boards) const;

  void enqueue(Stream& stream, const BatchIo& io, const DeviceMemory& scratch) const;

 private:
  struct Placement {
    std::size_t weights = 0;  // Or an Affine's scale.
    std::size_t bias = 0;
  };
  struct Layout {
    std::vector<std::size_t>
        tensors;  // Byte offsets in the scratch, which starts with the outputs.
    std::size_t bytes = 0;
  };
  class Launcher;

  Layout lay_out(BoardSize size, int boards) const;

  const LayeredKernels& kernels_;
  const Graph& graph_;
  std::vector<int> buffer_of_;
  std::vector<Placement> placements_;  // By op: byte offsets in `numbers_`.
  std::optional<DeviceMemory> numbers_;
};

}  // namespace kiai::cuda
