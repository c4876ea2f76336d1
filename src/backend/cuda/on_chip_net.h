// Compiles an op list into a program for the whole-net kernel, where it fits.
#pragma once

#include <memory>
#include <vector>

#include "backend/cuda/device.h"
#include "backend/cuda/kernels/on_chip_args.h"
#include "net/graph.h"

namespace kiai::cuda {

// Null unless the card is a Hopper.
CUfunction load_on_chip_kernel(Device& device);

class OnChipNet {
 public:
  // Null unless the net fits: at most 64 channels and 64 ops; kernels of 1 or 3; ReLU; no Affine;
  // two spatial tensors alive at a time; and outputs that are linear and read by nothing else.
  static std::unique_ptr<OnChipNet> compile(Device& device, CUfunction kernel, const Graph& graph);

  // Up to 13x13.
  static bool fits(BoardSize size) { return boards_per_group(size) > 0; }

  void enqueue(Stream& stream, const BatchIo& io) const;

 private:
  // An output's place in the row depends on the board.
  struct Result {
    int step;
    int spatial_channels_before;
    int vector_channels_before;
  };

  OnChipNet(Device& device, CUfunction kernel, const Graph& graph, const on_chip::Args& program);

  static int boards_per_group(BoardSize size);

  CUfunction kernel_;
  on_chip::Args program_;
  std::vector<Result> results_;
  DeviceMemory numbers_;
};

}  // namespace kiai::cuda
