// The boards of a batch's rows. Each lies in the top left corner of a canvas that holds them all,
// and every layer leaves zeros beside it, so a row gives what it would alone. Rows of all sizes
// thus share their batch norm's statistics, as they do in play.
#pragma once

#include "net/graph/graph.h"
#include "train/learner/cuda/step_args.h"
#include "train/learner/torch/aten.h"

namespace kiai::train {

struct Boards {
  using enum step::BoardFact;

  // On the CPU.
  static Boards alike(std::int64_t rows, go::BoardSize size) {
    static_assert(kArea == 0 && kSizeFactor == 1);
    return {at::tensor({static_cast<float>(size.area()), net::pool_size_factor(size)})
                .repeat({rows, 1})};
  }

  at::Tensor facts;     // [batch][BoardFact], in fp32
  at::Tensor on_board;  // [batch][1][height][width]; undefined if every board fills the canvas.

  bool are_mixed() const { return on_board.defined(); }
  at::Tensor areas() const { return facts.narrow(1, kArea, 1); }
  at::Tensor size_factors() const { return facts.narrow(1, kSizeFactor, 1); }
  at::Tensor masked(const at::Tensor& spatial) const {
    return are_mixed() ? spatial * on_board : spatial;
  }

  Boards slice(std::int64_t begin, std::int64_t end) const {
    return {facts.slice(0, begin, end), are_mixed() ? on_board.slice(0, begin, end) : on_board};
  }
};

}  // namespace kiai::train
