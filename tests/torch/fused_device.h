// Where the trainer's kernels can run: on LibTorch's GPU, or on the emulator, which reads CPU
// tensors.
#pragma once

#include <gtest/gtest.h>

#include "backend/factory.h"
#include "base/error.h"
#include "train/learner/torch/torch_learner.h"

namespace kiai::test {

template <class Case>
class FusedTest : public testing::TestWithParam<Case> {
 protected:
  void SetUp() override {
    if (!on_gpu() && !has_emulator()) GTEST_SKIP() << "needs LibTorch on a GPU, or the emulator";
  }

  static bool on_gpu() { return train::make_torch_learner_factory()->has_gpu(); }

 private:
  static bool has_emulator() {
    try {
      return backend::make_backend({.kind = backend::BackendKind::kCuda})
          ->info()
          .device.starts_with("emulated");
    } catch (const Error&) {
      return false;
    }
  }
};

}  // namespace kiai::test
