#include "backend/cuda/launch_graph.h"

namespace kiai::backend::cuda {
namespace {

constexpr int kFirstPtxThatWaits = 90;

// The launch waits for the end of `previous`, unless that is null.
CUgraphNode add_node(CUgraph graph, const Launch& launch, CUgraphNode previous) {
  void* args = const_cast<char*>(launch.args.data());  // The driver copies them.
  CUDA_KERNEL_NODE_PARAMS params{};
  params.func = launch.kernel.function;
  params.gridDimX = launch.shape.blocks_x;
  params.gridDimY = launch.shape.blocks_y;
  params.blockDimX = launch.shape.threads;
  params.gridDimZ = params.blockDimY = params.blockDimZ = 1;
  params.sharedMemBytes = launch.shape.shared_bytes;
  params.kernelParams = &args;
  CUgraphNode node = nullptr;
  const bool waits = previous != nullptr;
  check(driver().cuGraphAddKernelNode(&node, graph, waits ? &previous : nullptr, waits ? 1 : 0,
                                      &params),
        "plan a launch");
  return node;
}

// The launch starts as soon as `previous` allows it.
CUgraphNode add_overlapping_node(CUgraph graph, const Launch& launch, CUgraphNode previous) {
  CUgraphNode node = add_node(graph, launch, nullptr);
  CUgraphEdgeData edge{};
  edge.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
  edge.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
  check(driver().add_graph_edges(graph, &previous, &node, &edge, 1), "plan a launch");
  return node;
}

}  // namespace

Kernel::Kernel(CUmodule module, const char* name, int max_shared_bytes)
    : function(find_kernel(module, name)) {
  // A multiprocessor must go idle to change its split between shared memory and cache, so all
  // kernels ask for the same split.
  for (const auto& [attribute, value] :
       {std::pair{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, max_shared_bytes},
        {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, CU_SHAREDMEM_CARVEOUT_MAX_SHARED}}) {
    check(driver().cuFuncSetAttribute(function, attribute, value), "reserve shared memory");
  }
  int ptx = 0;
  check(driver().cuFuncGetAttribute(&ptx, CU_FUNC_ATTRIBUTE_PTX_VERSION, function),
        "describe a kernel");
  may_start_early = ptx >= kFirstPtxThatWaits && driver().add_graph_edges != nullptr;
}

// Built node by node. Capturing a stream would make LibTorch's calls on other threads fail.
LaunchGraph::LaunchGraph(std::span<const Launch> launches) {
  CUgraph graph = nullptr;
  check(driver().cuGraphCreate(&graph, 0), "plan a launch");
  const std::unique_ptr<std::remove_pointer_t<CUgraph>, Destroy> owner(graph);
  CUgraphNode previous = nullptr;
  for (const Launch& launch : launches) {
    previous = previous != nullptr && launch.kernel.may_start_early
                   ? add_overlapping_node(graph, launch, previous)
                   : add_node(graph, launch, previous);
  }
  CUgraphExec executable = nullptr;
  check(driver().cuGraphInstantiateWithFlags(&executable, graph, 0), "plan a launch");
  executable_.reset(executable);
}

void LaunchGraph::replay(Stream& stream) const {
  check(driver().cuGraphLaunch(executable_.get(), stream.handle()), "launch the net");
}

}  // namespace kiai::backend::cuda
