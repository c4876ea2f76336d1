#include "backend/cuda/pinned_batch.h"

namespace kiai::backend::cuda {

PinnedBatch::PinnedBatch(const BatchShape& shape)
    : Batch(shape),
      points_(allocate_pinned<std::uint32_t>(shape.capacity * shape.size.area())),
      globals_(allocate_pinned<float>(shape.capacity * shape.io.globals)),
      outputs_(allocate_pinned<float>(shape.capacity * shape.output_floats())) {
  use_buffers({points_.get(), globals_.get(), outputs_.get()});
}

BatchIo PinnedBatch::io_for(int boards, int first_board) const {
  const go::BoardSize board = shape().size;
  const std::ptrdiff_t first = first_board;
  return {.points = points_.get() + first * board.area(),
          .globals = globals_.get() + first * shape().io.globals,
          .outputs = outputs_.get() + first * shape().output_floats(),
          .boards = boards,
          .width = board.width,
          .height = board.height,
          .global_count = shape().io.globals,
          .output_floats = shape().output_floats(),
          .pool_size_factor = net::pool_size_factor(board),
          .pool_quadratic_factor = net::pool_quadratic_factor(net::pool_size_factor(board))};
}

}  // namespace kiai::backend::cuda
