#include "backend/cpu/runner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <stdexcept>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace kiai::backend::cpu {
namespace {

// Trained nets hold denormal weights, and many x86 cores take a hundred cycles for each use of one.
class DenormalsAreZero {
#ifdef __SSE2__
 public:
  DenormalsAreZero() { _mm_setcsr(saved_ | kFlushResults | kFlushOperands); }
  ~DenormalsAreZero() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000;
  static constexpr unsigned kFlushOperands = 0x40;
  unsigned saved_ = _mm_getcsr();
#endif
};

int widest_winograd(const PackedNet& net) {
  int widest = 0;
  for (int i = 0; i < std::ssize(net.ops); ++i) {
    const auto* conv = std::get_if<net::Conv>(&net.ops[i]);
    if (conv == nullptr || net.method_of(*conv) != ConvMethod::kWinograd) continue;
    widest = std::max({widest, net.stride(conv->input), net.stride(net::Graph::result_of(i))});
  }
  return widest;
}

}  // namespace

int Runner::best_group(go::BoardSize size) {
  constexpr int kEnoughTiles = 18;
  return ceil_div(kEnoughTiles, Tiling::fastest(size).tiles());
}

Runner::Runner(const PackedNet& net, go::BoardSize size, int capacity)
    : net_(net),
      kernels_(net.unit),
      size_(size),
      spectra_(net.spectra(Tiling::fastest(size))),
      by_channel_(2 * net::Graph::kMaxChannels),
      gains_(size.area()),
      sparse_(kernels_),
      winograd_(kernels_, Tiling::fastest(size), capacity, widest_winograd(net)),
      attender_(kernels_, size, net.widest_head) {
  int widest_int8 = 0;
  for (const auto& [op, weights] : net.int8_weights) {
    widest_int8 = std::max({widest_int8, weights.depth(), weights.columns()});
  }
  if (widest_int8 > 0) int8_.emplace(kernels_, *net.int8_unit, size, widest_int8);

  const auto buffer_of = [&](net::TensorId tensor) {
    return 2 * net.buffer_of[tensor] + (net.shapes[tensor].spatial ? 1 : 0);
  };
  std::vector<std::size_t> sizes(2 * std::ranges::max(net.buffer_of) + 2);
  for (net::TensorId tensor = 0; tensor < std::ssize(net.shapes); ++tensor) {
    std::size_t& floats = sizes[buffer_of(tensor)];
    floats = std::max<std::size_t>(floats, capacity * points(tensor) * net.stride(tensor));
  }
  buffers_ = FloatArrays(sizes);
  for (net::TensorId tensor = 0; tensor < std::ssize(net.shapes); ++tensor) {
    tensors_.push_back({buffers_[buffer_of(tensor)], net.stride(tensor)});
  }
}

Rows Runner::rows_of(net::TensorId tensor, int position) const {
  return tensor == net::kNoTensor ? Rows{} : tensors_[tensor].from(position * points(tensor));
}

void Runner::set_input(int position, net::NetInput input) {
  const Rows planes = rows_of(net::kPlanesTensor, position);
  std::fill(planes[0], planes[size_.area()], 0.0F);
  const std::uint32_t used = ~0U >> (net::Graph::kMaxPlanes - net_.channels(net::kPlanesTensor));
  for (int point = 0; point < size_.area(); ++point) {
    for (std::uint32_t bits = input.points[point] & used; bits != 0; bits &= bits - 1) {
      planes[point][std::countr_zero(bits)] = 1;
    }
  }
  std::ranges::copy(input.globals, rows_of(net::kGlobalsTensor, position).data);
}

void Runner::run(int positions) {
  [[maybe_unused]] const DenormalsAreZero denormals;
  positions_ = positions;
  for (int i = 0; i < std::ssize(net_.ops); ++i) {
    if (net_.fusion.is_absorbed(net::Graph::result_of(i))) continue;
    std::visit([&](const auto& op) { run(op, i); }, net_.ops[i]);
  }
}

void Runner::copy_output(int position, std::span<float> row) const {
  auto next = row.begin();
  for (const net::TensorId output : net_.outputs) {
    const Rows rows = rows_of(output, position);
    for (int channel = 0; channel < net_.channels(output); ++channel) {
      for (int point = 0; point < points(output); ++point) *next++ = rows[point][channel];
    }
  }
}

Finish Runner::finish_of(const net::Conv& conv, int position) {
  Finish finish{.bias = conv.bias.data(),
                .skip = rows_of(conv.skip, position),
                .activation = conv.activation};
  if (conv.board_bias != net::kNoTensor) {
    std::transform(conv.bias.begin(), conv.bias.end(), rows_of(conv.board_bias, position).data,
                   by_channel_.begin(), std::plus());
    finish.bias = by_channel_.data();
  }
  return finish;
}

void Runner::run(const net::Conv& conv, int op) {
  const net::TensorId result = net::Graph::result_of(op);
  const int in_channels = net_.channels(conv.input);
  const ConvMethod method = net_.method_of(conv);
  if (method == ConvMethod::kWinograd) {
    winograd_.multiply(tensors_[conv.input], in_channels, spectra_[op], net_.stride(result),
                       positions_);
  }
  for (int position = 0; position < positions_; ++position) {
    const Rows output = rows_of(result, position);
    if (method == ConvMethod::kWinograd) {
      winograd_.finish(position, output, finish_of(conv, position));
    } else if (method == ConvMethod::kInt8) {
      int8_->run(net_.int8_weights.at(op), rows_of(conv.input, position), output,
                 finish_of(conv, position));
    } else if (method == ConvMethod::kProduct) {
      run_product(conv, op, position);
    } else {
      const go::BoardSize extent = net_.shapes[result].spatial ? size_ : go::BoardSize{1, 1};
      sparse_.run(rows_of(conv.input, position), in_channels, extent, conv.kernel, net_.weights[op],
                  output);
      kernels_.finish(output, output, extent.area(), finish_of(conv, position));
    }
  }
}

// A few rows at a time, so that they are finished while they are in the cache.
void Runner::run_product(const net::Conv& conv, int op, int position) {
  constexpr int kRowsAtOnce = 48;
  const net::TensorId result = net::Graph::result_of(op);
  const int depth = net_.channels(conv.input);
  const auto [norm_epsilon, gate] = net_.fusion.extras_of(result);
  Finish finish = finish_of(conv, position);
  for (int first = 0; first < size_.area(); first += kRowsAtOnce) {
    const int rows = std::min(kRowsAtOnce, size_.area() - first);
    const Rows input = rows_of(conv.input, position).from(first);
    const Rows output = rows_of(result, position).from(first);
    if (norm_epsilon) {
      for (int i = 0; i < rows; ++i) gains_[i] = rms_gain(input.from(i), 1, depth, *norm_epsilon);
      finish.gains = gains_.data();
    }
    kernels_.multiply({input, net_.weights[op], output, rows, depth});
    finish.skip = rows_of(conv.skip, position).from(first);
    finish.gate = rows_of(gate, position).from(first);
    kernels_.finish(output, output, rows, finish);
  }
}

float Runner::rms_gain(Rows input, int rows, int channels, float epsilon) const {
  float squares = 0;
  for (int i = 0; i < rows; ++i) squares += kernels_.sum_of_squares(input[i], channels);
  // An infinite sum would give a gain of zero, which would hide the overflow.
  if (std::isinf(squares)) return NAN;
  return 1 / std::sqrt(squares / static_cast<float>(rows * channels) + epsilon);
}

void Runner::run(const net::Affine& affine, int op) {
  kernels_.finish(
      tensors_[affine.input], tensors_[net::Graph::result_of(op)],
      positions_ * points(affine.input),
      {.scale = affine.scale.data(), .bias = affine.bias.data(), .activation = affine.activation});
}

void Runner::run(const net::Pool& pool, int op) {
  float* sums = by_channel_.data();
  float* maxima = sums + net::Graph::kMaxChannels;
  const int channels = net_.channels(pool.input);
  const float k = net::pool_size_factor(size_);
  for (int position = 0; position < positions_; ++position) {
    kernels_.sum_and_max(rows_of(pool.input, position), size_.area(), sums, maxima);
    float* pooled = rows_of(net::Graph::result_of(op), position).data;
    for (int channel = 0; channel < channels; ++channel) {
      const float mean = sums[channel] / static_cast<float>(size_.area());
      pooled[channel] = mean;
      pooled[channels + channel] = mean * k;
      pooled[2 * channels + channel] = pool.third == net::Pool::Third::kMax
                                           ? maxima[channel]
                                           : mean * net::pool_quadratic_factor(k);
    }
  }
}

void Runner::run(const net::Flatten& flatten, int op) {
  for (int position = 0; position < positions_; ++position) {
    const Rows input = rows_of(flatten.input, position);
    float* next = rows_of(net::Graph::result_of(op), position).data;
    for (int point = 0; point < size_.area(); ++point) {
      next = std::copy_n(input[point], net_.channels(flatten.input), next);
    }
  }
}

void Runner::run(const net::RmsNorm& norm, int op) {
  const int rows = norm.whole_board ? size_.area() : 1;
  for (int first = 0; first < positions_ * size_.area(); first += rows) {
    const Rows input = tensors_[norm.input].from(first);
    std::fill_n(gains_.begin(), rows,
                rms_gain(input, rows, net_.channels(norm.input), norm.epsilon));
    kernels_.finish(input, tensors_[net::Graph::result_of(op)].from(first), rows,
                    {.gains = gains_.data(),
                     .scale = norm.scale.data(),
                     .bias = norm.bias.data(),
                     .activation = norm.activation});
  }
}

void Runner::run(const net::Attention& attention, int op) {
  for (int position = 0; position < positions_; ++position) {
    attender_.run(attention, net_.weights[op], rows_of(attention.input, position),
                  rows_of(net::Graph::result_of(op), position));
  }
}

void Runner::run(const net::Multiply& multiply, int op) {
  std::transform(tensors_[multiply.input].data, rows_of(multiply.input, positions_).data,
                 tensors_[multiply.other].data, tensors_[net::Graph::result_of(op)].data,
                 std::multiplies());
}

}  // namespace kiai::backend::cpu
