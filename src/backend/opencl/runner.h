// Queues an op list for a batch of positions.
#pragma once

#include <array>
#include <vector>

#include "backend/opencl/device_net.h"
#include "backend/opencl/tiles.h"

namespace kiai::backend::opencl {

// A batch's inputs and outputs, on the device.
struct BatchBuffers {
  cl_mem points;
  cl_mem globals;
  cl_mem outputs;
};

// The activations of one batch, for one net. A batch that would take too much memory runs in
// rounds.
class Runner {
 public:
  // The first three outlive it.
  Runner(const Device& device, Queue& queue, const DeviceNet& net, const BatchShape& shape);

  void enqueue(const BatchBuffers& batch, int boards);

 private:
  struct Product;

  int points(net::TensorId tensor) const { return net_.source->shape(tensor).points(size_); }
  int elements(net::TensorId tensor) const {
    return boards_ * points(tensor) * net_.stride(tensor);
  }
  int tiles_per_board() const;
  // Null for kNoTensor.
  cl_mem buffer(net::TensorId tensor) const;

  void run(const net::Conv& conv, const Constants& constants, net::TensorId result);
  void run_winograd(const net::Conv& conv, const Constants& constants, net::TensorId result);
  void run_product(const Product& product);
  void run(const net::Affine& affine, const Constants& constants, net::TensorId result);
  void run(const net::Pool& pool, const Constants& constants, net::TensorId result);
  void run(const net::Flatten& flatten, const Constants& constants, net::TensorId result);
  void run(const net::RmsNorm& norm, const Constants& constants, net::TensorId result);
  void run(const net::Attention& attention, const Constants& constants, net::TensorId result);
  void run(const net::Multiply& multiply, const Constants& constants, net::TensorId result);

  const Device& device_;
  Queue& queue_;
  const DeviceNet& net_;
  go::BoardSize size_;
  cl_program general_;
  // By whether the tile is large, and whether it has extras. Each is built only if it is needed.
  std::array<std::array<cl_program, 2>, 2> products_{};
  int round_boards_ = 0;
  std::vector<Buffer> buffers_;  // The last two hold the spectra before and after a product.
  int boards_ = 0;               // In the round that is being queued.
};

}  // namespace kiai::backend::opencl
