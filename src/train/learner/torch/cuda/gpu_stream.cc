#include "train/learner/torch/gpu_stream.h"

#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include <map>
#include <memory>

namespace kiai::train {

void use_urgent_stream(int card) {
  // Always the same one, because LibTorch reuses freed memory only within a stream.
  static std::map<int, c10::cuda::CUDAStream> streams;
  const c10::cuda::CUDAStream fresh =
      c10::cuda::getStreamFromPool(/*isHighPriority=*/true, static_cast<c10::DeviceIndex>(card));
  c10::cuda::setCurrentCUDAStream(streams.try_emplace(card, fresh).first->second);
}

void* current_stream(int card) {
  return c10::cuda::getCurrentCUDAStream(static_cast<c10::DeviceIndex>(card)).stream();
}

std::function<void()> record_launches(int card, const std::function<void()>& work) {
  // With older headers, CUDAGraph may have another size than in the library.
  if (CUDART_VERSION < 12'040) return {};
  // Loading a net for self-play may have left another card current.
  c10::cuda::set_device(static_cast<c10::DeviceIndex>(card));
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

}  // namespace kiai::train
