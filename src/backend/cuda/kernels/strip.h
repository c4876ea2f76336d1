// How the fused kernels store a batch.
//
// Boards lie flattened on one strip of cells, with zero cells after each row and zero rows after
// each board, as many as the net's widest kernel reaches:
//
//   a a a 0 a a a 0 a a a 0 0 0 0 0 b b b 0 b b b 0 ...
//
// A spatial tensor is [channel / 8][cell][8] in fp16, so each tap of a convolution is the same
// matrix at another address, and a tile with its halo is one contiguous run in each plane. The
// memory starts as zeros, and no kernel writes a cell that is not a point.
// An INT8 tensor is the same with 16 channels in each unit.
//
// Vectors are fp32, and each board has one row that holds them all.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define KIAI_HOST_DEVICE __host__ __device__
#else
#define KIAI_HOST_DEVICE
#endif

namespace kiai::cuda::fused {

// Eight channels of one cell.
struct alignas(16) Unit {
  std::uint32_t pairs[4];
};
inline constexpr int kUnitChannels = 8;

// Every tensor is padded with zeros to a multiple of this many channels.
inline constexpr int kChannelGroup = 32;

KIAI_HOST_DEVICE constexpr int padded_channels(int channels) {
  return (channels + kChannelGroup - 1) / kChannelGroup * kChannelGroup;
}

struct Strip {
  int width;
  int height;
  int pitch;  // Cells from one row to the next.
  int board_cells;
  int boards;
  std::ptrdiff_t plane;  // Units from one run of eight channels to the next.

  struct Place {
    int board;
    int point;  // -1 for padding.
  };

  KIAI_HOST_DEVICE int area() const { return width * height; }
  KIAI_HOST_DEVICE int cells() const { return boards * board_cells; }
  KIAI_HOST_DEVICE int cell_of(int board, int point) const {
    return board * board_cells + point + point / width * (pitch - width);
  }
  KIAI_HOST_DEVICE Place place_of(int cell) const {
    const int board = cell / board_cells;
    const int y = (cell - board * board_cells) / pitch;
    const int x = cell - board * board_cells - y * pitch;
    return {board, board < boards && x < width && y < height ? y * width + x : -1};
  }
};

// One vector in every board's row.
struct Vector {
  float* data;  // Null for an absent operand.
  int stride;

  KIAI_HOST_DEVICE float* of(int board) const { return data + std::ptrdiff_t{board} * stride; }
};

}  // namespace kiai::cuda::fused
