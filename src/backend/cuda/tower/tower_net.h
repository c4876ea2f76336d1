// A net on the card, in the form that the tower kernel runs.
#pragma once

#include "backend/cuda/device.h"
#include "backend/cuda/tower/plan.h"

namespace kiai::backend::cuda {

// For a Hopper.
CUmodule load_tower_kernels(Device& device);

class TowerNet {
 public:
  // The plan is for that graph and those ranges.
  TowerNet(Device& device, CUmodule kernels, const net::Graph& graph, const Int8Ranges& ranges,
           tower::Plan plan);

  bool is_int8() const { return layout_.is_int8; }
  // A few boards are done sooner layer by layer, spread over the whole card.
  bool is_fastest_for(int boards_in_flight) const;

  void enqueue(Stream& stream, const BatchIo& io, int concurrency) const;

 private:
  tower::Layout layout_;
  int padding_;  // In channels.
  int multiprocessors_;
  DeviceMemory constants_;
  CUfunction kernel_ = nullptr;
  int shared_bytes_ = 0;
  tower::Args program_{};
};

}  // namespace kiai::backend::cuda
