// A graph with its weights laid out for the kernels. Any thread may use it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/cpu/floats.h"
#include "backend/cpu/int8_conv.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/winograd.h"
#include "backend/fusion.h"

namespace kiai::backend::cpu {

enum class ConvMethod : std::uint8_t {
  kSparse,    // On the input planes and on vectors; also 5x5, which no real net has elsewhere.
  kProduct,   // 1x1
  kWinograd,  // 3x3
  kInt8,      // 3x3, of a tensor that has ranges
};

class PackedNet {
 public:
  PackedNet(const Kernels& kernels, const net::Graph& graph,
            const Int8Kernels* int8_kernels = nullptr, Int8Ranges ranges = {});

  ConvMethod method_of(const net::Conv& conv) const;
  int channels(net::TensorId tensor) const { return shapes[tensor].channels; }
  int stride(net::TensorId tensor) const { return unit.padded(channels(tensor)); }

  // By op, the transformed weights of kWinograd. They are several times the size of the net and
  // differ by tile side, so they are made when first asked for.
  const FloatArrays& spectra(Tiling tiling) const;

  const Kernels& unit;  // The vector unit that it is packed for.
  const Int8Kernels* int8_unit;
  std::vector<net::Op> ops;        // Without weights, and with scales and biases padded.
  std::vector<net::Shape> shapes;  // By tensor.
  int widest_head;
  std::vector<net::TensorId> outputs;
  Fusion fusion;
  std::vector<int> buffer_of;  // By tensor. Spatial ones and vectors are numbered apart.
  FloatArrays weights;         // By op; for an Attention, its rotations.
  std::map<int, Int8Weights> int8_weights;  // By op.

 private:
  std::size_t packed_floats(const net::Op& op) const;
  void pack(const net::Conv& conv, std::span<const float> plain, float* packed) const;

  Int8Ranges ranges_;
  mutable std::mutex mutex_;
  mutable std::map<int, FloatArrays> spectra_by_side_;
};

}  // namespace kiai::backend::cpu
