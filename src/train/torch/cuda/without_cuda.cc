// Leaves LibTorch on its default stream, launching each kernel anew.

#include "train/torch/gpu_stream.h"

namespace kiai {

void use_urgent_stream() {}

void* current_stream() { return nullptr; }

std::function<void()> record_launches(const std::function<void()>& /*work*/) { return {}; }

}  // namespace kiai
