#include "backend/opencl/runner.h"

#include <algorithm>
#include <numeric>

namespace kiai::backend::opencl {
namespace {

// Far more than fills any device, and it keeps every index within an int.
constexpr std::int64_t kMostBytes = 512 << 20;

// Tensor cores take blocks of 16, and much wider heads would not fit in local memory.
bool suits_mma(int head_width) { return head_width % 16 == 0 && head_width <= 64; }

}  // namespace

// The arguments of the kernel of that name.
struct Runner::Product {
  cl_mem input;
  cl_mem weights;
  cl_mem result;
  int rows;
  int in_stride;
  int out_stride;
  int side = 1;
  int count = 1;
  cl_mem bias = nullptr;
  cl_mem board_bias = nullptr;
  cl_mem skip = nullptr;
  net::Activation activation = net::Activation::kIdentity;
  int in_channels = 0;
  Fusion::Extras extras;
};

Runner::Runner(const Device& device, Queue& queue, const DeviceNet& net, const BatchShape& shape)
    : device_(device),
      queue_(queue),
      net_(net),
      size_(shape.size),
      general_(device.general_program()) {
  std::vector<std::int64_t> board_bytes(std::ranges::max(net.buffer_of) + 3);
  const auto widen = [](std::int64_t& bytes, std::int64_t least) {
    bytes = std::max(bytes, least);
  };
  const int spectrum_bytes = kFrequencies * tiles_per_board() * device.real_bytes();
  for (net::TensorId tensor = 0; tensor < net.source->tensor_count(); ++tensor) {
    widen(board_bytes[net.buffer_of[tensor]],
          points(tensor) * net.stride(tensor) * (net.is_spatial(tensor) ? device.real_bytes() : 4));
    const auto* conv = std::get_if<net::Conv>(net.source->maker_of(tensor));
    if (conv == nullptr || !net.takes_winograd(*conv)) continue;
    widen(board_bytes.end()[-2], spectrum_bytes * net.stride(conv->input));
    widen(board_bytes.back(), spectrum_bytes * net.stride(tensor));
  }

  const DeviceProperties& properties = device.properties();
  const std::int64_t room = std::min(
      {kMostBytes, properties.largest_buffer, properties.memory_bytes / (4 * shape.concurrency)});
  const std::int64_t fitting = room / std::reduce(board_bytes.begin(), board_bytes.end());
  round_boards_ = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, shape.capacity));
  for (const std::int64_t bytes : board_bytes) {
    buffers_.push_back(device.allocate(bytes * round_boards_));
  }
}

int Runner::tiles_per_board() const {
  return ceil_div(size_.width, kTileSide) * ceil_div(size_.height, kTileSide);
}

cl_mem Runner::buffer(net::TensorId tensor) const {
  return tensor == net::kNoTensor ? nullptr : buffers_[net_.buffer_of[tensor]].get();
}

void Runner::enqueue(const BatchBuffers& batch, int boards) {
  const net::Graph& graph = *net_.source;
  const int row_floats = net_.io().output_floats(size_);
  const int even_round = ceil_div(boards, ceil_div(boards, round_boards_));
  for (int first = 0; first < boards; first += boards_) {
    boards_ = std::min(even_round, boards - first);
    queue_.launch_items("unpack_planes", elements(net::kPlanesTensor), batch.points,
                        first * size_.area(), buffer(net::kPlanesTensor),
                        net_.channels(net::kPlanesTensor), net_.stride(net::kPlanesTensor));
    queue_.launch_items("pad_globals", elements(net::kGlobalsTensor), batch.globals, first,
                        buffer(net::kGlobalsTensor), net_.channels(net::kGlobalsTensor),
                        net_.stride(net::kGlobalsTensor));
    for (int i = 0; i < std::ssize(graph.ops()); ++i) {
      const net::TensorId result = net::Graph::result_of(i);
      if (net_.fusion.is_absorbed(result)) continue;
      std::visit([&](const auto& op) { run(op, net_.constants[i], result); }, graph.ops()[i]);
    }
    int offset = first * row_floats;
    for (const net::TensorId output : graph.outputs()) {
      const int floats = net_.channels(output) * points(output);
      queue_.launch_items("copy_output", boards_ * floats, buffer(output),
                          int{net_.is_spatial(output)}, batch.outputs, offset, row_floats,
                          net_.channels(output), net_.stride(output), points(output));
      offset += floats;
    }
  }
}

void Runner::run(const net::Conv& conv, const Constants& constants, net::TensorId result) {
  if (net_.takes_winograd(conv)) return run_winograd(conv, constants, result);
  if (net_.is_spatial(result)) {
    return run_product({buffer(conv.input), constants.weights.get(), buffer(result),
                        boards_ * size_.area(), net_.stride(conv.input), net_.stride(result),
                        conv.kernel, 1, constants.bias.get(), buffer(conv.board_bias),
                        buffer(conv.skip), conv.activation, net_.channels(conv.input),
                        net_.fusion.extras_of(result)});
  }
  queue_.launch(general_, "dense", {{elements(result) / kChannelStep, 1, 1}}, buffer(conv.input),
                constants.weights.get(), buffer(result), net_.stride(conv.input),
                net_.stride(result), constants.bias.get(), buffer(conv.board_bias),
                buffer(conv.skip), static_cast<int>(conv.activation));
}

void Runner::run_winograd(const net::Conv& conv, const Constants& constants, net::TensorId result) {
  const int rows = boards_ * tiles_per_board();
  const int in_stride = net_.stride(conv.input);
  const int out_stride = net_.stride(result);
  cl_mem before = buffers_.end()[-2].get();
  cl_mem after = buffers_.back().get();
  queue_.launch_items("transform_patches", rows * in_stride / 4, buffer(conv.input), before,
                      in_stride, size_.width, size_.height);
  run_product(
      {before, constants.weights.get(), after, rows, in_stride, out_stride, 1, kFrequencies});
  queue_.launch_items("restore_tiles", rows * out_stride / 4, after, buffer(result), out_stride,
                      size_.width, size_.height, constants.bias.get(), buffer(conv.board_bias),
                      buffer(conv.skip), static_cast<int>(conv.activation));
}

void Runner::run_product(const Product& product) {
  constexpr int kGroupsPerUnit = 2;
  const auto grid_of = [&](const Tile& tile) -> Grid {
    return {{ceil_div(product.out_stride, tile.columns), ceil_div(product.rows, tile.rows),
             product.count},
            tile.items()};
  };
  const auto [across, down, deep] = grid_of(net_.tiles.large).groups;
  const bool is_large =
      across * down * deep >= kGroupsPerUnit * device_.properties().compute_units &&
      2 * product.out_stride > net_.tiles.large.columns && 2 * product.rows > net_.tiles.large.rows;
  const Tile& tile = is_large ? net_.tiles.large : net_.tiles.small;
  const Fusion::Extras& extras = product.extras;
  cl_program& program = products_[is_large ? 1 : 0][extras.any() ? 1 : 0];
  if (program == nullptr) {
    program = tile.is_mma ? device_.mma_product_program(tile.defines(), extras.any())
                          : device_.product_program(tile.defines(), extras.any());
  }
  queue_.launch(program, "product", grid_of(tile), product.input, product.weights, product.result,
                product.rows, product.in_stride, product.out_stride, product.side, size_.width,
                size_.height, product.bias, product.board_bias, product.skip,
                static_cast<int>(product.activation), extras.norm_epsilon ? product.in_channels : 0,
                extras.norm_epsilon.value_or(0), buffer(extras.gate));
}

void Runner::run(const net::Affine& affine, const Constants& constants, net::TensorId result) {
  queue_.launch_items("affine", elements(result) / 4, buffer(affine.input), buffer(result),
                      int{net_.is_spatial(result)}, net_.stride(result), constants.scale.get(),
                      constants.bias.get(), static_cast<int>(affine.activation));
}

void Runner::run(const net::Pool& pool, const Constants& /*constants*/, net::TensorId result) {
  const int stride = net_.stride(pool.input);
  const float factor = net::pool_size_factor(size_);
  queue_.launch(general_, "pool", {{boards_ * stride / kChannelStep, 1, 1}}, buffer(pool.input),
                buffer(result), net_.channels(pool.input), stride, net_.stride(result),
                size_.area(), factor, int{pool.third == net::Pool::Third::kMax},
                net::pool_quadratic_factor(factor));
}

void Runner::run(const net::Flatten& flatten, const Constants& /*constants*/,
                 net::TensorId result) {
  queue_.launch_items("flatten", elements(result), buffer(flatten.input), buffer(result),
                      net_.channels(flatten.input), net_.stride(flatten.input), size_.area(),
                      net_.stride(result));
}

void Runner::run(const net::RmsNorm& norm, const Constants& constants, net::TensorId result) {
  const int rows = norm.whole_board ? size_.area() : 1;
  queue_.launch(general_, "rms_norm", {{boards_ * size_.area() / rows, 1, 1}}, buffer(norm.input),
                buffer(result), net_.channels(result), net_.stride(result), rows, norm.epsilon,
                constants.scale.get(), constants.bias.get(), static_cast<int>(norm.activation));
}

void Runner::run(const net::Attention& attention, const Constants& constants,
                 net::TensorId result) {
  const int keys = attention.key_width;
  const int values = attention.value_width;
  const bool is_mma = net_.tiles.large.is_mma && suits_mma(keys) && suits_mma(values);
  const Grid grid{
      {ceil_div(size_.area(), is_mma ? kMmaQueries : kGroupItems), attention.heads, boards_},
      is_mma ? 2 * kMmaQueries : kGroupItems};
  queue_.launch(is_mma ? device_.mma_attention_program(keys, values)
                       : device_.attention_program(keys, values),
                "attention", grid, buffer(attention.input), buffer(result),
                net_.stride(attention.input), net_.stride(result), attention.heads,
                attention.key_heads, constants.weights.get(), size_.width, size_.area());
}

void Runner::run(const net::Multiply& multiply, const Constants& /*constants*/,
                 net::TensorId result) {
  queue_.launch_items("multiply", elements(result) / 4, buffer(multiply.input),
                      buffer(multiply.other), buffer(result), int{net_.is_spatial(result)});
}

}  // namespace kiai::backend::opencl
