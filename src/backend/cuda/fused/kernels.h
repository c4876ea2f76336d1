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
  // Throws if the family lacks the tile. For mma it times both precisions of sums, unless `config`
  // names one.
  Kernels(Device& device, Family family, const BackendConfig& config);
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;

  const TileLimits& limits() const { return limits_; }
  // "wgmma", "mma", or with sums in fp16, "mma-fp16".
  std::string_view description() const;

  Kernel named(std::string_view name) const { return by_name_.at(name); }
  // That kernel or, where sums are in fp16, its twin.
  Kernel summing(std::string_view name) const;

 private:
  std::string preferred_tile_;
  TileLimits limits_;
  SumPrecision precision_;
  std::map<std::string_view, Kernel> by_name_;
};

}  // namespace kiai::backend::cuda::fused
