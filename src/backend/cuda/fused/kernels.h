// The fused kernels of one family, loaded on one card.
#pragma once

#include <map>
#include <string>

#include "backend/config.h"
#include "backend/cuda/fused/tiles.h"
#include "backend/cuda/launch_graph.h"

namespace kiai::backend::cuda::fused {

class Kernels {
 public:
  // Throws if the family lacks the tile.
  Kernels(Device& device, Family family, const BackendConfig& config);
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;

  const TileLimits& limits() const { return limits_; }
  Kernel named(std::string_view name) const { return by_name_.at(name); }

 private:
  std::string preferred_tile_;
  TileLimits limits_;
  std::map<std::string_view, Kernel> by_name_;
};

}  // namespace kiai::backend::cuda::fused
