// Runs a function of tensors as a CUDA graph, one for each set of shapes. LibTorch takes longer to
// launch a small net's kernels than the GPU takes to run them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "train/learner/torch/aten.h"

namespace kiai::train {

class Recordings {
 public:
  using Tensors = std::vector<at::Tensor>;
  // Must not wait for the device, and must launch the same kernels whenever the shapes are the
  // same.
  using Function = std::function<Tensors(const Tensors&)>;

  explicit Recordings(Function function) : function_(std::move(function)) {}

  // Inputs after the first may be undefined. The next call may overwrite the results.
  Tensors run(const Tensors& inputs);

 private:
  struct Recording {
    std::int64_t runs = 0;
    Tensors inputs;
    Tensors outputs;
    std::function<void()> replay;
  };

  void record(Recording& recording, const Tensors& inputs);

  Function function_;
  std::map<std::vector<std::int64_t>, Recording> by_shapes_;
  int recorded_ = 0;
};

}  // namespace kiai::train
