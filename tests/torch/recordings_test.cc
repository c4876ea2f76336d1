#include "train/learner/torch/recordings.h"

#include <gtest/gtest.h>

#include "train/learner/cuda/step_kernels.h"
#include "train/learner/torch/gpu_stream.h"

namespace kiai {
namespace {

TEST(Recordings, ReplayEachShapeOnNewInputsWithoutCallingTheFunction) {
  if (!at::hasCUDA() || !train::step::has_kernels()) GTEST_SKIP() << "needs LibTorch on a GPU";
  train::use_urgent_stream(0);
  int calls = 0;
  train::Recordings recordings(
      [&](const train::Recordings::Tensors& inputs) -> train::Recordings::Tensors {
        ++calls;
        return {(inputs[0] * 2).sum()};
      });
  for (int round = 0; round < 6; ++round) {
    for (const int length : {3, 5}) {
      const at::Tensor input = at::full({length}, round, at::device(at::kCUDA).dtype(at::kFloat));
      EXPECT_EQ(recordings.run({input})[0].item<float>(), 2 * round * length);
    }
  }
  EXPECT_EQ(calls, 2 * 3) << "two runs and the recording, for each shape";
}

}  // namespace
}  // namespace kiai
