// Compiles an op list into a program for the whole-net kernel, where it fits.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backend/cuda/device.h"
#include "backend/cuda/kernels/on_chip_args.h"
#include "net/graph/graph.h"

namespace kiai::backend::cuda {

// For a Hopper.
CUmodule load_on_chip_kernels(Device& device);

class OnChipNet {
 public:
  // Null unless the net fits: at most 128 channels and 64 ops; kernels of 1 or 3; ReLU; no Affine;
  // two spatial tensors alive at a time; and outputs that are linear and read by nothing else.
  static std::unique_ptr<OnChipNet> compile(Device& device, CUmodule kernels,
                                            const net::Graph& graph);

  // Up to 13x13.
  static bool fits(go::BoardSize size) { return boards_on(on_chip::kStripCells, size) > 0; }
  bool is_narrow() const { return layout_.channels == on_chip::kWarpgroupChannels; }
  // A few boards of a wide net are done sooner layer by layer, spread over the whole card.
  bool is_fastest_for(int boards) const;

  void enqueue(Stream& stream, const BatchIo& io, int concurrency) const;

 private:
  // An output's place in the row depends on the board.
  struct Result {
    int step;
    int spatial_channels_before;
    int vector_channels_before;
  };

  OnChipNet(Device& device, CUmodule kernels, const net::Graph& graph,
            const on_chip::Layout& layout, const on_chip::Args& program);

  static int boards_on(int cells, go::BoardSize size);

  on_chip::Layout layout_;
  int shared_bytes_ = 0;
  std::map<int, CUfunction> kernels_;  // By cells.
  int multiprocessors_;
  on_chip::Args program_;
  std::vector<Result> results_;
  DeviceMemory weights_;
};

}  // namespace kiai::backend::cuda
