// The sampling window: a ring of packed rows on the training device, where batches are drawn,
// turned and unpacked. All its memory is reserved at the start.
#pragma once

#include <span>

#include "base/random.h"
#include "data/rows.h"
#include "train/torch/aten.h"

namespace kiai {

struct TrainingBatch {
  at::Tensor planes;   // [batch][height][width][plane], in the compute type
  at::Tensor grids;    // [batch][Rows::Grid][point, then pass], as bytes
  at::Tensor scalars;  // [batch][Rows::Scalar]
};

class DeviceWindow {
 public:
  // `compute` names the device, and the type of the planes.
  DeviceWindow(BoardSize size, std::int64_t capacity, const at::TensorOptions& compute);

  void store(const Rows& rows);
  TrainingBatch draw(std::span<const std::int64_t> rows, Random& random) const;

 private:
  BoardSize size_;
  std::int64_t stored_ = 0;
  at::Tensor grids_;
  at::Tensor scalars_;
  at::Tensor symmetries_;  // [symmetry][point, then pass]
  at::Tensor plane_table_;
};

}  // namespace kiai
