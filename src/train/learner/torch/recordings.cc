#include "train/learner/torch/recordings.h"

#include "train/learner/torch/gpu_stream.h"

namespace kiai::train {
namespace {

// The first runs load kernels and time cuDNN's, which a recording cannot do.
constexpr int kRunsBeforeRecording = 2;
// Each keeps its inputs and results. Further shapes are launched kernel by kernel.
constexpr int kMostRecordings = 32;

std::vector<std::int64_t> shapes_of(const Recordings::Tensors& tensors) {
  std::vector<std::int64_t> shapes;
  for (const at::Tensor& tensor : tensors) {
    if (tensor.defined()) shapes.insert(shapes.end(), tensor.sizes().begin(), tensor.sizes().end());
    shapes.push_back(-1);
  }
  return shapes;
}

}  // namespace

Recordings::Tensors Recordings::run(const Tensors& inputs) {
  Recording& recording = by_shapes_[shapes_of(inputs)];
  if (recording.runs++ == kRunsBeforeRecording && recorded_ < kMostRecordings) {
    record(recording, inputs);
  }
  if (!recording.replay) return function_(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].defined()) recording.inputs[i].copy_(inputs[i]);
  }
  recording.replay();
  return recording.outputs;
}

void Recordings::record(Recording& recording, const Tensors& inputs) {
  ++recorded_;
  for (const at::Tensor& input : inputs) {
    recording.inputs.push_back(input.defined() ? at::empty_like(input) : input);
  }
  recording.replay = record_launches(inputs.front().device().index(),
                                     [&] { recording.outputs = function_(recording.inputs); });
}

}  // namespace kiai::train
