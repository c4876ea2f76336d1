// The shapes of the product kernel, and which of them a device uses.
#pragma once

#include <array>
#include <string>

#include "backend/opencl/device.h"

namespace kiai::backend::opencl {

struct Tile {
  int rows;
  int columns;
  int item_rows;
  int item_columns;
  bool is_mma = false;  // For the kernel that uses tensor cores.

  int items() const { return rows / item_rows * (columns / item_columns); }
  bool suits(const Device& device) const;
  std::string name() const;  // "64x64_8x4" or "mma_64x64_4x8"
  std::string defines() const;
};

// No plain tile needs more than 17 KB of local memory.
inline constexpr auto kTiles = std::to_array<Tile>({{32, 32, 4, 4},
                                                    {64, 64, 8, 4},
                                                    {16, 32, 2, 4},
                                                    {32, 64, 4, 4},
                                                    {64, 32, 8, 4},
                                                    {64, 64, 4, 4},
                                                    {64, 64, 8, 8},
                                                    {128, 64, 8, 4},
                                                    {128, 128, 8, 8},
                                                    {32, 64, 2, 8, true},
                                                    {64, 64, 4, 8, true},
                                                    {128, 64, 4, 8, true}});

// Throws UsageError if there is none of that name.
Tile tile_named(std::string_view name);

// A product takes the large tile if that still gives every compute unit work.
struct TileChoice {
  Tile small;
  Tile large;
};

// What suits most GPUs, without tensor cores.
TileChoice plain_tiles(const Device& device);

// What tuning found for this device and driver, or else what suits most GPUs of its kind.
TileChoice tiles_for(const Device& device);

// Returns where they are kept.
std::string remember_tiles(const Device& device, const TileChoice& tiles);

}  // namespace kiai::backend::opencl
