// Leaves LibTorch on its default stream, launching each kernel anew.

#include "train/learner/torch/gpu_stream.h"

namespace kiai::train {

void use_urgent_stream(int /*card*/) {}

void* current_stream(int /*card*/) { return nullptr; }

std::function<void()> record_launches(int /*card*/, const std::function<void()>& /*work*/) {
  return {};
}

}  // namespace kiai::train
