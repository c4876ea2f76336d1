// A chain of kernel launches that the driver replays with one call.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "backend/cuda/device.h"
#include "base/io/bytes.h"

namespace kiai::backend::cuda {

// A kernel that calls ptx::wait_for_previous_kernel before it touches a tensor.
struct Kernel {
  Kernel(CUmodule module, const char* name, int max_shared_bytes);

  CUfunction function;
  // That call is empty in code for older cards, even where it runs on a newer one. Older drivers
  // cannot start a kernel early.
  bool may_start_early;
};

struct Launch {
  template <class Args>
  Launch(Kernel launched, LaunchShape launch_shape, const Args& launch_args)
      : kernel(launched), shape(launch_shape) {
    append_bytes(args, launch_args);
  }

  Kernel kernel;
  LaunchShape shape;
  std::string args;
};

class LaunchGraph {
 public:
  explicit LaunchGraph(std::span<const Launch> launches);

  void replay(Stream& stream) const;

 private:
  struct Destroy {
    void operator()(CUgraph graph) const { driver().cuGraphDestroy(graph); }
    void operator()(CUgraphExec graph) const { driver().cuGraphExecDestroy(graph); }
  };

  std::unique_ptr<std::remove_pointer_t<CUgraphExec>, Destroy> executable_;
};

}  // namespace kiai::backend::cuda
