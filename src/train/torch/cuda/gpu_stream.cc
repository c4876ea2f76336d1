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
  // With older headers, CUDAGraph may have another size than in the library.
  if (CUDART_VERSION < 12'040) return {};
  // Loading a net for self-play may have left another card current.
  c10::cuda::set_device(0);
  // Graphs have memory of their own, so what the steps before have cached would lie idle.
  c10::cuda::CUDACachingAllocator::emptyCache();
  static std::weak_ptr<at::cuda::CUDAGraph> latest;
  const auto earlier = latest.lock();
  const auto graph = std::make_shared<at::cuda::CUDAGraph>();
  // The default mode would make self-play's calls fail meanwhile.
  graph->capture_begin(earlier ? earlier->pool() : c10::cuda::MempoolId_t(),
                       cudaStreamCaptureModeThreadLocal);
  try {
    work();
  } catch (...) {
    graph->capture_end();
    throw;
  }
  graph->capture_end();
  latest = graph;
  return [graph] { graph->replay(); };
}

}  // namespace kiai
