// A graph with its weights on a card in fp32, and the launches that run it.
#pragma once

#include <optional>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/device.h"
#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/fp32_args.h"

namespace kiai::backend::cuda::fp32 {

struct Kernels {
  explicit Kernels(Device& device);

  CUmodule module;
#define KIAI_FP32_KERNEL(name) CUfunction name = find_kernel(module, #name);
  KIAI_FP32_KERNELS(KIAI_FP32_KERNEL)
#undef KIAI_FP32_KERNEL
};

// Any thread may use it.
class Program final : public LoadedNet {
 public:
  // `kernels` outlives it.
  Program(Device& device, const Kernels& kernels, const net::Graph& graph);

  std::size_t scratch_bytes(go::BoardSize size, int boards) const;
  void enqueue(Stream& stream, const BatchIo& io, const DeviceMemory& scratch) const;

 private:
  class Round;

  // Offsets in `constants_`, of those that the op has.
  struct Offsets {
    std::optional<std::size_t> weights;  // For an Attention, its rotation_table.
    std::optional<std::size_t> scale;
    std::optional<std::size_t> bias;
  };

  // Where each buffer starts in the scratch memory, in bytes, and where the last one ends.
  std::vector<std::size_t> lay_out(go::BoardSize size, int boards) const;

  const Kernels& kernels_;
  std::vector<net::Op> ops_;        // Without their numbers.
  std::vector<net::Shape> shapes_;  // By tensor.
  std::vector<int> buffer_of_;      // By tensor.
  std::vector<net::TensorId> outputs_;
  std::vector<Offsets> offsets_;  // By op.
  std::optional<DeviceMemory> constants_;
};

}  // namespace kiai::backend::cuda::fp32
