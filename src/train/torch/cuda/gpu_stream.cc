#include "train/torch/gpu_stream.h"

#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include <memory>

namespace kiai {

void use_urgent_stream() {
  static const c10::cuda::CUDAStream stream =
      c10::cuda::getStreamFromPool(/*isHighPriority=*/true, /*device=*/0);
  c10::cuda::setCurrentCUDAStream(stream);
}

void* current_stream() { return c10::cuda::getCurrentCUDAStream(0).stream(); }

std::function<void()> record_launches(const std::function<void()>& work) {
  // A graph has memory of its own, so what the steps before it have cached would lie idle.
  c10::cuda::CUDACachingAllocator::emptyCache();
  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  // The default mode would make self-play's calls fail meanwhile.
  graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  work();
  graph->capture_end();
  return [graph] { graph->replay(); };
}

}  // namespace kiai
