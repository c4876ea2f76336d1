#include "backend/reference/reference_backend.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "backend/table.h"

namespace kiai::backend {
namespace {

using Tensor = std::vector<float>;  // [point][channel]

float activate(net::Activation activation, double x) {
  switch (activation) {
    case net::Activation::kRelu:
      return static_cast<float>(std::max(x, 0.0));
    case net::Activation::kMish:
      return static_cast<float>(x * std::tanh(std::log1p(std::exp(x))));
    case net::Activation::kSilu:
      return static_cast<float>(x / (1 + std::exp(-x)));
    case net::Activation::kSigmoid:
      return static_cast<float>(1 / (1 + std::exp(-x)));
    case net::Activation::kIdentity:
      break;
  }
  return static_cast<float>(x);
}

double dot(std::span<const float> left, std::span<const float> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// How much `query` attends to each of `keys`.
std::vector<double> attention_shares(std::span<const float> query, std::span<const float> keys) {
  std::vector<double> shares;
  for (std::size_t first = 0; first < keys.size(); first += query.size()) {
    shares.push_back(dot(query, keys.subspan(first, query.size())) / std::sqrt(query.size()));
  }
  const double largest = std::ranges::max(shares);
  for (double& share : shares) share = std::exp(share - largest);
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= total;
  return shares;
}

// Evaluates one position.
class Interpreter {
 public:
  Interpreter(const net::Graph& graph, go::BoardSize size, net::NetInput input)
      : graph_(graph), size_(size) {
    Tensor planes;
    for (const std::uint32_t word : input.points) {
      for (int plane = 0; plane < graph.shape(net::kPlanesTensor).channels; ++plane) {
        planes.push_back(static_cast<float>((word >> plane) & 1));
      }
    }
    tensors_ = {planes, Tensor(input.globals.begin(), input.globals.end())};
  }

  void run_op(const net::Op& op) {
    tensors_.push_back(std::visit([&](const auto& any) { return run(any); }, op));
  }

  std::vector<float> outputs() const {
    std::vector<float> row;
    for (const net::TensorId output : graph_.outputs()) {
      const net::Shape shape = graph_.shape(output);
      for (int channel = 0; channel < shape.channels; ++channel) {
        for (int point = 0; point < shape.points(size_); ++point) {
          row.push_back(tensors_[output][point * shape.channels + channel]);
        }
      }
    }
    return row;
  }

 private:
  double correlate(const net::Conv& conv, go::BoardSize extent, int x, int y, int out) const {
    const int in_channels = graph_.shape(conv.input).channels;
    double sum = 0;
    for (int ky = 0; ky < conv.kernel; ++ky) {
      for (int kx = 0; kx < conv.kernel; ++kx) {
        const int from_x = x + kx - conv.kernel / 2;
        const int from_y = y + ky - conv.kernel / 2;
        if (from_x < 0 || from_x >= extent.width || from_y < 0 || from_y >= extent.height) continue;
        const float* values = &tensors_[conv.input][extent.point(from_x, from_y) * in_channels];
        const float* weights =
            &conv.weights[((out * conv.kernel + ky) * conv.kernel + kx) * in_channels];
        sum += std::inner_product(values, values + in_channels, weights, 0.0);
      }
    }
    return sum;
  }

  Tensor run(const net::Conv& conv) const {
    const go::BoardSize extent = graph_.shape(conv.input).spatial ? size_ : go::BoardSize{1, 1};
    Tensor result;
    for (int y = 0; y < extent.height; ++y) {
      for (int x = 0; x < extent.width; ++x) {
        for (int out = 0; out < std::ssize(conv.bias); ++out) {
          double sum = correlate(conv, extent, x, y, out) + conv.bias[out];
          if (conv.board_bias != net::kNoTensor) sum += tensors_[conv.board_bias][out];
          if (conv.skip != net::kNoTensor) sum += tensors_[conv.skip][result.size()];
          result.push_back(activate(conv.activation, sum));
        }
      }
    }
    return result;
  }

  Tensor run(const net::Affine& affine) const {
    Tensor result = tensors_[affine.input];
    for (std::size_t i = 0; i < result.size(); ++i) {
      const std::size_t channel = i % affine.scale.size();
      result[i] = activate(affine.activation,
                           double{result[i]} * affine.scale[channel] + affine.bias[channel]);
    }
    return result;
  }

  Tensor run(const net::Pool& pool) const {
    const Tensor& input = tensors_[pool.input];
    const int channels = graph_.shape(pool.input).channels;
    const float k = net::pool_size_factor(size_);
    Tensor result(3 * channels);
    for (int channel = 0; channel < channels; ++channel) {
      double sum = 0;
      float max = input[channel];
      for (int point = 0; point < size_.area(); ++point) {
        sum += input[point * channels + channel];
        max = std::max(max, input[point * channels + channel]);
      }
      const auto mean = static_cast<float>(sum / size_.area());
      result[channel] = mean;
      result[channels + channel] = mean * k;
      result[2 * channels + channel] =
          pool.third == net::Pool::Third::kMax ? max : mean * net::pool_quadratic_factor(k);
    }
    return result;
  }

  Tensor run(const net::Flatten& flatten) const { return tensors_[flatten.input]; }

  Tensor run(const net::RmsNorm& norm) const {
    Tensor result = tensors_[norm.input];
    const std::size_t channels = norm.scale.size();
    const std::size_t count = norm.whole_board ? result.size() : channels;
    for (std::size_t first = 0; first < result.size(); first += count) {
      const std::span<float> values(&result[first], count);
      const double rms = std::sqrt(dot(values, values) / static_cast<double>(count) + norm.epsilon);
      for (std::size_t i = 0; i < count; ++i) {
        values[i] = activate(norm.activation,
                             values[i] / rms * norm.scale[i % channels] + norm.bias[i % channels]);
      }
    }
    return result;
  }

  // One head's queries or keys, which start at channel `first`, as [point][key_width].
  Tensor rotated(const net::Attention& attention, int first, int key_head) const {
    const int channels = graph_.shape(attention.input).channels;
    const int width = attention.key_width;
    Tensor result;
    for (go::Point point = 0; point < size_.area(); ++point) {
      const float* source = &tensors_[attention.input][point * channels + first];
      result.insert(result.end(), source, source + width);
      for (int i = 0; i < width && !attention.frequencies.empty(); i += 2) {
        const float* frequency = &attention.frequencies[key_head * width + i];
        const double angle =
            double{frequency[0]} * size_.x_of(point) + double{frequency[1]} * size_.y_of(point);
        float* pair = &result[point * width + i];
        pair[0] = static_cast<float>(source[i] * std::cos(angle) - source[i + 1] * std::sin(angle));
        pair[1] = static_cast<float>(source[i] * std::sin(angle) + source[i + 1] * std::cos(angle));
      }
    }
    return result;
  }

  Tensor run(const net::Attention& attention) const {
    const int channels = graph_.shape(attention.input).channels;
    const int width = attention.key_width;
    Tensor result(size_.area() * attention.heads * attention.value_width);
    for (int head = 0; head < attention.heads; ++head) {
      const int key_head = attention.key_head_of(head);
      const Tensor queries = rotated(attention, head * width, key_head);
      const Tensor keys = rotated(attention, attention.first_key() + key_head * width, key_head);
      const float* values =
          &tensors_[attention.input][attention.first_value() + key_head * attention.value_width];
      for (int point = 0; point < size_.area(); ++point) {
        const std::vector<double> shares =
            attention_shares(std::span(queries).subspan(point * width, width), keys);
        for (int i = 0; i < attention.value_width; ++i) {
          double sum = 0;
          for (int other = 0; other < size_.area(); ++other) {
            sum += shares[other] * values[other * channels + i];
          }
          result[(point * attention.heads + head) * attention.value_width + i] =
              static_cast<float>(sum);
        }
      }
    }
    return result;
  }

  Tensor run(const net::Multiply& multiply) const {
    Tensor result = tensors_[multiply.input];
    std::ranges::transform(result, tensors_[multiply.other], result.begin(), std::multiplies());
    return result;
  }

  const net::Graph& graph_;
  go::BoardSize size_;
  std::vector<Tensor> tensors_;
};

struct ReferenceNet final : LoadedNet {
  explicit ReferenceNet(net::Graph copy) : LoadedNet(copy), source(std::move(copy)) {}
  net::Graph source;
};

class ReferenceBatch final : public HostBatch {
 public:
  explicit ReferenceBatch(const BatchShape& shape) : HostBatch(shape) {}

 private:
  void start(const NetHandle& net) override {
    const net::Graph& graph = dynamic_cast<const ReferenceNet&>(*net).source;
    for (int i = 0; i < size(); ++i) {
      std::ranges::copy(*evaluate_reference(graph, shape().size, input(i)), output_row(i).begin());
    }
  }
};

class ReferenceBackend final : public Backend {
 public:
  BackendInfo info() const override { return {.name = "reference", .device = "plain C++"}; }
  NetHandle load(const net::Graph& graph) override { return std::make_shared<ReferenceNet>(graph); }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<ReferenceBatch>(shape);
  }
};

}  // namespace

std::optional<std::vector<float>> evaluate_reference(const net::Graph& graph, go::BoardSize size,
                                                     net::NetInput input,
                                                     const std::stop_token& stop) {
  Interpreter interpreter(graph, size, input);
  for (const net::Op& op : graph.ops()) {
    if (stop.stop_requested()) return std::nullopt;
    interpreter.run_op(op);
  }
  return interpreter.outputs();
}

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

BackendEntry reference_entry() {
  return {.name = "reference",
          .title = "reference",
          .open = [](const BackendConfig& /*config*/,
                     int /*device*/) { return make_reference_backend(); },
          .runs_on_host = true};
}

}  // namespace kiai::backend
