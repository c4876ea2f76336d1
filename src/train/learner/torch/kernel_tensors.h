// LibTorch's tensors as the arguments of the trainer's kernels.
#pragma once

#include <string_view>

#include "train/learner/cuda/step_kernels.h"
#include "train/learner/torch/boards.h"
#include "train/learner/torch/gpu_stream.h"

namespace kiai::train {

// Null if the tensor is undefined.
template <class T = step::Pack>
T* address(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
}

inline at::Tensor new_spatial(at::IntArrayRef sizes, const at::Tensor& neighbour) {
  return at::empty(sizes, neighbour.options().dtype(at::kBFloat16), at::MemoryFormat::ChannelsLast);
}

inline at::Tensor new_floats(at::IntArrayRef sizes, const at::Tensor& neighbour) {
  return at::empty(sizes, neighbour.options().dtype(at::kFloat));
}

inline step::Layout layout_of(const at::Tensor& spatial, const Boards& boards) {
  return {.rows = static_cast<int>(spatial.size(0)),
          .cells = static_cast<int>(spatial.size(2) * spatial.size(3)),
          .packs = static_cast<int>(spatial.size(1) / step::kPackChannels),
          .boards = address<float>(boards.facts),
          .on_board = address<bool>(boards.on_board)};
}

// `sums` is [part][2][channel].
inline step::PartialSums parts_of(const at::Tensor& sums) {
  return {address<float>(sums), static_cast<int>(sums.size(0))};
}

// The emulator's first card takes the CPU's tensors.
inline int card_of(const at::Tensor& tensor) {
  return tensor.is_cuda() ? tensor.device().index() : 0;
}

template <class Args>
void launch(std::string_view kernel, step::Grid grid, Args args, const at::Tensor& neighbour) {
  const int card = card_of(neighbour);
  step::launch(kernel, grid, &args, card, neighbour.is_cuda() ? current_stream(card) : nullptr);
}

}  // namespace kiai::train
