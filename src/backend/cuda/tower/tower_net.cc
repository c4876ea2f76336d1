#include "backend/cuda/tower/tower_net.h"

#include "backend/cuda/launch_graph.h"
#include "backend/cuda/tower/packing.h"
#include "base/numeric.h"

namespace kiai::backend {

std::string_view tower_fatbin();

namespace cuda {

CUmodule load_tower_kernels(Device& device) { return device.load_module(tower_fatbin()); }

TowerNet::TowerNet(Device& device, CUmodule kernels, const net::Graph& graph,
                   const Int8Ranges& ranges, tower::Plan plan)
    : layout_(plan.layout),
      padding_(plan.layout.channels - plan.channels),
      multiprocessors_(device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      constants_(device, tower::pack_constants(graph, ranges, plan)) {
  const auto offer = [&](const char* name, const tower::Layout& layout, int shared_bytes) {
    if (layout.channels != layout_.channels || layout.is_int8 != layout_.is_int8) return;
    shared_bytes_ = shared_bytes;
    kernel_ = Kernel(kernels, name, shared_bytes).function;
  };
#define KIAI_OFFER_TOWER(name, channels, is_int8) \
  offer(#name, {channels, is_int8}, sizeof(tower::SharedMemory<channels, is_int8>));
  KIAI_TOWER_KERNELS(KIAI_OFFER_TOWER)

  program_.constants = constants_.at<tower::Unit>(0);
  program_.spatial_outputs = graph.io_shape().spatial_outputs;
  for (const auto& conv : plan.convs) program_.convs[program_.conv_count++] = conv.step;
  for (const auto& vector : plan.vector_steps) {
    program_.vector_steps[program_.vector_step_count++] = vector.step;
  }
}

bool TowerNet::is_fastest_for(int boards_in_flight) const {
  // The other kernels pad a net only to a multiple of 32 channels.
  return padding_ < 32 && 2 * boards_in_flight >= multiprocessors_;
}

void TowerNet::enqueue(Stream& stream, const BatchIo& io, int concurrency) const {
  const int pitch = io.width + 1;
  // While some multiprocessors would be idle, shorter strips spread the batch and finish sooner.
  int boards = 1;
  while (boards < tower::kMaxBoards && io.boards * concurrency > boards * multiprocessors_ &&
         2 * boards * pitch * io.height <= tower::kCells &&
         2 * boards * (pitch + 1) <= tower::kGuardCells) {
    boards *= 2;
  }
  tower::Args args = program_;
  args.io = io;
  args.boards_per_block = boards;
  args.groups = ceil_div(boards * pitch * io.height, tower::kGroupCells);
  for (int tap = 0; tap < 9; ++tap) {
    args.tap_offsets[tap] = ((tap / 3 - 1) * pitch + tap % 3 - 1) * boards;
  }
  stream.launch(kernel_,
                {.blocks_x = ceil_div(io.boards, boards),
                 .threads = tower::kThreads,
                 .shared_bytes = shared_bytes_},
                args);
}

}  // namespace cuda
}  // namespace kiai::backend
