// What one batch keeps on the card between runs of one program: its tensors and its launch graphs.
#pragma once

#include <map>
#include <optional>

#include "backend/cuda/fused/program.h"

namespace kiai::backend::cuda::fused {

class Workspace {
 public:
  // `full` describes the batch at its capacity. If the card lacks the memory for that, the batch
  // runs in several rounds.
  Workspace(Device& device, Stream& stream, const Program& program, const BatchIo& full,
            int concurrency);

  void enqueue(int boards);

 private:
  LaunchGraph build_graph(int boards) const;

  Stream& stream_;
  const Program& program_;
  BatchIo full_;
  int concurrency_;
  Layout layout_;
  std::optional<DeviceMemory> scratch_;
  std::map<int, LaunchGraph> graphs_;  // By boards.
};

}  // namespace kiai::backend::cuda::fused
