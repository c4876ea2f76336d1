// Chooses each convolution's tile from a model of its time, so that there is no tuning run.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "backend/cuda/kernels/conv_args.h"

namespace kiai::backend::cuda::fused {

enum class Family : std::uint8_t { kMma, kWgmma };

constexpr std::string_view name_of(Family family) {
  return family == Family::kWgmma ? "wgmma" : "mma";
}

struct Tile {
  const char* name;  // Its kernel's.
  Family family;
  bool is_int8;
  int warps;
  int fragments;
  int channels;

  int cells() const { return 16 * warps * fragments; }
  int threads() const { return family == Family::kWgmma ? wgmma_threads(warps) : 32 * warps; }
};

std::span<const Tile> all_tiles();

struct TileLimits {
  Family family = Family::kMma;
  int multiprocessors = 1;
  int shared_bytes = 0;        // For one block; at least 64 KB.
  std::string_view preferred;  // A tile to take wherever it fits.
};

// Channels are padded.
struct ConvProblem {
  int kernel = 1;
  int inputs = 0;
  int outputs = 0;
  Strip strip{};                   // The input's.
  bool needs_narrow_tile = false;  // It writes results or has a sigmoid.
  bool is_int8 = false;
  int concurrency = 1;  // Such convolutions that share the card.
};

struct ConvPlan {
  const Tile* tile = nullptr;
  Tiling tiling{};
  int steps = 0;
  int stages = 0;
  int lead = 0;
  bool leaves_room = false;
  int blocks = 0;
  int shared_bytes = 0;
};

ConvPlan plan_conv(const ConvProblem& problem, const TileLimits& limits);

}  // namespace kiai::backend::cuda::fused
