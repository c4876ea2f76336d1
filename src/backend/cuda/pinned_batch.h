// A batch in host memory that kernels read and write directly.
#pragma once

#include "backend/backend.h"
#include "backend/cuda/device.h"
#include "backend/cuda/kernels/batch_io.h"

namespace kiai::backend::cuda {

// The card must be bound when one is made or destroyed.
class PinnedBatch : public Batch {
 protected:
  explicit PinnedBatch(const BatchShape& shape);

  BatchIo io_for(int boards, int first_board = 0) const;

 private:
  Pinned<std::uint32_t> points_;
  Pinned<float> globals_;
  Pinned<float> outputs_;
};

}  // namespace kiai::backend::cuda
