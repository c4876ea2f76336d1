#include "backend/cuda/fused/workspace.h"

#include <algorithm>
#include <bit>

#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

// A graph serves a range of sizes, and wastes at most an eighth on the rows left in the batch.
int graph_size(int boards) {
  return round_up(boards, std::max(1, static_cast<int>(std::bit_floor<unsigned>(boards)) / 8));
}

}  // namespace

Workspace::Workspace(Device& device, Stream& stream, const Program& program, const BatchIo& full,
                     int concurrency)
    : stream_(stream), program_(program), full_(full), concurrency_(concurrency) {
  const int wanted = std::min(full.boards, kMostStripBoards);
  // The other batches and the graphs need room too.
  const std::size_t share = device.free_bytes() / 2 / concurrency;
  for (int boards = wanted; !scratch_; boards = ceil_div(boards, 2)) {
    layout_ = program.lay_out({full.width, full.height}, boards);
    if (layout_.bytes > share && boards > 1) continue;
    try {
      scratch_.emplace(device, layout_.bytes);
    } catch (const OutOfDeviceMemory&) {
      if (boards == 1) throw;
    }
  }
  if (layout_.strip.boards < wanted) device.warn_of_low_memory(full.boards, layout_.strip.boards);
  stream.clear(*scratch_);
}

void Workspace::enqueue(int boards) {
  boards = std::min(graph_size(boards), full_.boards);
  if (!graphs_.contains(boards)) graphs_.emplace(boards, build_graph(boards));
  graphs_.at(boards).replay(stream_);
}

LaunchGraph Workspace::build_graph(int boards) const {
  std::vector<Launch> launches;
  for (std::ptrdiff_t first = 0; first < boards; first += layout_.strip.boards) {
    BatchIo round = full_;
    round.points += first * layout_.strip.area();
    round.globals += first * round.global_count;
    round.outputs += first * round.output_floats;
    round.boards = std::min<int>(boards - first, layout_.strip.boards);
    program_.append_launches(launches, round, layout_, *scratch_, concurrency_);
  }
  return LaunchGraph(launches);
}

}  // namespace kiai::backend::cuda::fused
