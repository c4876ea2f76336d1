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

  int items() const { return rows / item_rows * (columns / item_columns); }
  std::string name() const;  // "64x64_8x4"
  std::string defines() const;
};

// None needs more than 17 KB of local memory.
inline constexpr auto kTiles = std::to_array<Tile>({{32, 32, 4, 4},
                                                    {64, 64, 8, 4},
                                                    {16, 32, 2, 4},
                                                    {32, 64, 4, 4},
                                                    {64, 32, 8, 4},
                                                    {64, 64, 4, 4},
                                                    {64, 64, 8, 8},
                                                    {128, 64, 8, 4},
                                                    {128, 128, 8, 8}});

// Throws UsageError if there is none of that name.
Tile tile_named(std::string_view name);

// A product takes the large tile if that still gives every compute unit work.
struct TileChoice {
  Tile small;
  Tile large;
};

// What tuning found for this device and driver, or else what suits most GPUs.
TileChoice tiles_for(const Device& device);

// Returns where they are kept.
std::string remember_tiles(const Device& device, const TileChoice& tiles);

}  // namespace kiai::backend::opencl
