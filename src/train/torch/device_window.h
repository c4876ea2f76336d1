// The sampling window: slots for packed rows on the training device, where batches are drawn,
// turned and unpacked. All its memory is reserved at the start.
#pragma once

#include <map>
#include <span>

#include "base/random.h"
#include "train/learner.h"
#include "train/torch/aten.h"

namespace kiai {

struct TrainingBatch {
  at::Tensor planes;   // [batch][height][width][plane], in the compute type
  at::Tensor grids;    // [batch][Rows::Grid][point, then pass], as bytes
  at::Tensor scalars;  // [batch][Rows::Scalar]

  std::int64_t rows() const { return scalars.size(0); }
  TrainingBatch slice(std::int64_t begin, std::int64_t end) const {
    return {planes.slice(0, begin, end), grids.slice(0, begin, end), scalars.slice(0, begin, end)};
  }
};

class DeviceWindow {
 public:
  // `compute` names the device, and the type of the planes.
  DeviceWindow(BoardSize largest, int planes, std::int64_t capacity,
               const at::TensorOptions& compute);

  void store(const Rows& rows, std::span<const std::int64_t> slots);
  TrainingBatch draw(const BatchPart& part, Random& random);

 private:
  const at::Tensor& symmetries_of(BoardSize size);

  at::Tensor grids_;  // A smaller board takes the start of each grid.
  at::Tensor scalars_;
  std::map<std::pair<int, int>, at::Tensor> symmetries_;  // [symmetry][point, then pass]
  at::Tensor plane_table_;
};

}  // namespace kiai
