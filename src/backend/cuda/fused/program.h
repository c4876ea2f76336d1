// A graph in the form that the fused kernels run, and the launches that run it.
#pragma once

#include <vector>

#include "backend/cuda/fused/constants.h"
#include "backend/cuda/fused/kernels.h"
#include "backend/cuda/fused/schedule.h"
#include "backend/cuda/kernels/batch_io.h"

namespace kiai::backend::cuda::fused {

// Where the tensors of up to `boards` positions lie in a block of device memory.
struct Layout {
  // For that many boards.
  Strip strip;
  Strip input_strip;
  int first_vector = 0;
  int row_floats = 0;
  // In bytes, after the rows.
  std::size_t first_input_plane = 0;
  std::size_t first_plane = 0;
  std::size_t bytes = 0;
};

// Immutable.
class Program {
 public:
  // The first three outlive it.
  Program(Device& device, const Kernels& kernels, const net::Graph& graph, const Int8Fit& fit);

  // "wgmma", "mma-fp16", "mma int8".
  std::string_view description() const { return description_; }
  bool is_int8() const { return description_.ends_with("int8"); }

  Layout lay_out(go::BoardSize size, int boards) const;

  // `scratch` was all zeros when this program first ran on it with this layout. `concurrency` such
  // chains share the card.
  void append_launches(std::vector<Launch>& launches, const BatchIo& io, const Layout& layout,
                       const DeviceMemory& scratch, int concurrency) const;

 private:
  class Binder;

  const Kernels& kernels_;
  const net::Graph& graph_;
  Schedule schedule_;
  Constants constants_;
  std::string description_;
};

}  // namespace kiai::backend::cuda::fused
