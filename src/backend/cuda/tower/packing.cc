#include "backend/cuda/tower/packing.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "backend/cuda/tower/kernel_rounder.h"
#include "base/io/bytes.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::tower {
namespace {

class Packer {
 public:
  Packer(const net::Graph& graph, const Int8Ranges& ranges, const Layout& layout)
      : graph_(graph), ranges_(ranges), layout_(layout) {
    image_.reserve(graph.parameter_count() * sizeof(Half));
  }

  std::string finish() && { return std::move(image_); }
  std::size_t units() const { return image_.size() / sizeof(Unit); }

  void add(net::TensorId result, const ConvStep& step) {
    const net::Conv& conv = conv_of(result);
    const bool is_output = result == graph_.outputs().front();
    const int columns = is_output ? kOutputColumns : layout_.channels;
    const int row_units = step.taps * step.pieces * step.tile_units / columns;
    const std::size_t start = image_.size();
    image_.resize(start + sizeof(Unit) * row_units * columns);
    const auto store_row = [&](int output, const void* row) {
      for (int unit = 0; unit < row_units; ++unit) {
        std::memcpy(&image_[start + sizeof(Unit) * (unit * columns + output)],
                    static_cast<const char*>(row) + sizeof(Unit) * unit, sizeof(Unit));
      }
    };

    std::vector<float> scales(conv.bias.size(), 1);
    if (layout_.is_int8 && step.input == ConvStep::Input::kInner) {
      KernelRounder rounder(int8_steps(conv.input));
      std::vector<std::int8_t> row(row_units * sizeof(Unit));
      for (int output = 0; output < std::ssize(scales); ++output) {
        scales[output] = rounder.round(weights_of(conv, output), row);
        store_row(output, row.data());
      }
    } else {
      std::vector<Half> row(row_units * sizeof(Unit) / sizeof(Half));
      for (int output = 0; output < std::ssize(scales); ++output) {
        round_to_fp16(weights_of(conv, output), step.taps, row);
        store_row(output, row.data());
      }
    }
    add_by_place(scales);
    add_by_place(conv.bias);
    add_by_place(step.stores_inner ? int8_factors(result) : std::vector<Half>());
  }

  void add(net::TensorId result, const VectorStep& step) {
    if (const auto* pool = std::get_if<net::Pool>(graph_.maker_of(result))) {
      return add_by_place(int8_steps(pool->input));
    }
    const net::Conv& conv = conv_of(result);
    std::vector<float> biases = conv.bias;
    biases.resize(round_up<std::size_t>(step.outputs, 16));
    for (const net::Op& op : graph_.ops()) {
      const auto* reader = std::get_if<net::Conv>(&op);
      if (reader == nullptr || reader->board_bias != result) continue;
      for (std::size_t i = 0; i < reader->bias.size(); ++i) biases[i] += reader->bias[i];
    }
    image_ += bytes_of<float>(biases);

    // On the card each of a pool's three runs is as wide as the kernel.
    const int runs = std::get_if<net::Pool>(graph_.maker_of(conv.input)) != nullptr ? 3 : 1;
    std::vector<Half> row(16 * step.depth_steps);
    std::vector<Half> operands(biases.size() * row.size());
    for (int output = 0; output < std::ssize(conv.bias); ++output) {
      round_to_fp16(weights_of(conv, output), runs, row);
      for (int input = 0; input < std::ssize(row); ++input) {
        const int lane = output % 8 * 4 + input / 4 % 4;
        const int unit = (output / 16 * step.depth_steps + input / 16) * 32 + lane;
        operands[8 * unit + input / 2 % 2 * 4 + output / 8 % 2 * 2 + input % 2] = row[input];
      }
    }
    image_ += bytes_of<Half>(operands);
  }

 private:
  const net::Conv& conv_of(net::TensorId result) const {
    return std::get<net::Conv>(*graph_.maker_of(result));
  }

  static std::span<const float> weights_of(const net::Conv& conv, int output) {
    const std::size_t depth = conv.weights.size() / conv.bias.size();
    return std::span(conv.weights).subspan(output * depth, depth);
  }

  template <class T>
  void add_by_place(const std::vector<T>& by_channel) {
    std::vector<T> placed(layout_.channels);
    for (int i = 0; i < std::ssize(by_channel); ++i) placed[place_of(i)] = by_channel[i];
    image_ += bytes_of<T>(placed);
  }

  // Empty for a tensor in fp16.
  std::vector<Half> int8_factors(net::TensorId tensor) const {
    std::vector<Half> factors;
    if (!layout_.is_int8) return factors;
    for (const float range : ranges_.at(tensor)) {
      factors.push_back(to_half(std::clamp(kLargestByte / range, 0x1p-14F, 0x1p15F)));
    }
    return factors;
  }

  // They undo the factors as those were rounded.
  std::vector<float> int8_steps(net::TensorId tensor) const {
    std::vector<float> steps;
    for (const Half factor : int8_factors(tensor)) steps.push_back(1 / from_half(factor));
    return steps;
  }

  // Both have that many equal parts. The padding at the end of each part of `row` is left alone.
  static void round_to_fp16(std::span<const float> weights, int parts, std::span<Half> row) {
    const std::size_t inputs = weights.size() / parts;
    for (int part = 0; part < parts; ++part) {
      std::ranges::transform(weights.subspan(part * inputs, inputs),
                             &row[part * row.size() / parts], to_half);
    }
  }

  const net::Graph& graph_;
  const Int8Ranges& ranges_;
  Layout layout_;
  std::string image_;
};

}  // namespace

std::string pack_constants(const net::Graph& graph, const Int8Ranges& ranges, Plan& plan) {
  Packer packer(graph, ranges, plan.layout);
  for (const auto& [result, step] : plan.convs) packer.add(result, step);
  for (auto& [result, step] : plan.vector_steps) {
    step.first_unit = packer.units();
    packer.add(result, step);
  }
  return std::move(packer).finish();
}

}  // namespace kiai::backend::cuda::tower
