// How the fused kernels store a batch.
//
// Boards lie flattened on one strip of cells, with zero cells after each row and zero rows after
// each board, as many as the net's widest kernel reaches:
//
//   a a a 0 a a a 0 a a a 0 0 0 0 0 b b b 0 b b b 0 ...
//
// A spatial tensor is [channel / 8][cell][8] in fp16, so each tap of a convolution is the same
// matrix at another address, and a tile with its halo is one contiguous run in each plane. The
// memory starts as zeros, and no kernel writes anything else to a cell that is not a point.
// An INT8 tensor is the same with 16 channels in each unit.
//
// Vectors are fp32, and each board has one row that holds them all.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cuda/kernels/batch_io.h"

namespace kiai::backend::cuda::fused {

inline constexpr int kLargestPitch = 21;

// Eight channels of one cell.
struct alignas(16) Unit {
  std::uint32_t pairs[4];
};
inline constexpr int kUnitChannels = 8;

// GeForce cards multiply twice as fast if mma.sync sums in fp16. A kernel that does so has "_fp16"
// after its name, and carries its sums into fp32 every few instructions.
enum class SumPrecision : std::uint8_t { kFp32, kFp16 };

// Every tensor is padded with zeros to a multiple of this many channels.
inline constexpr int kChannelGroup = 32;

KIAI_HOST_DEVICE constexpr int padded_channels(int channels) {
  return (channels + kChannelGroup - 1) / kChannelGroup * kChannelGroup;
}

// Divides in one multiplication. It is exact while the dividend times `value` fits 32 bits.
struct Divisor {
  KIAI_HOST_DEVICE static constexpr Divisor of(int value) { return {0xffffffffU / value + 1}; }

  KIAI_HOST_DEVICE int divide(unsigned dividend) const {
    return static_cast<int>(std::uint64_t{dividend} * reciprocal >> 32);
  }

  std::uint32_t reciprocal;
};

// Keeps Divisors exact, and a unit's place in its tensor within an int.
inline constexpr int kMostStripBoards = 4096;

struct Strip {
  int width;
  int height;
  int pitch;  // Cells from one row to the next.
  int board_cells;
  int boards;
  std::ptrdiff_t plane;  // Units from one run of eight channels to the next.
  Divisor by_width;
  Divisor by_pitch;
  Divisor by_board_cells;

  struct Place {
    int board;
    int x;
    int y;
  };

  // With `gap` zeros between rows and between boards, and `guard` cells after each plane.
  static Strip of(int width, int height, int gap, int boards, int guard = 0) {
    const int pitch = width + gap;
    const int board_cells = pitch * (height + gap);
    return {width,
            height,
            pitch,
            board_cells,
            boards,
            (boards * board_cells + 7) / 8 * 8 + guard,
            Divisor::of(width),
            Divisor::of(pitch),
            Divisor::of(board_cells)};
  }

  KIAI_HOST_DEVICE int area() const { return width * height; }
  KIAI_HOST_DEVICE int cells() const { return boards * board_cells; }
  KIAI_HOST_DEVICE int cell_of(int board, int point) const {
    return board * board_cells + point + by_width.divide(point) * (pitch - width);
  }
  KIAI_HOST_DEVICE Place place_of(int cell) const {
    const int board = by_board_cells.divide(cell);
    const int rest = cell - board * board_cells;
    const int y = by_pitch.divide(rest);
    return {board, rest - y * pitch, y};
  }
  KIAI_HOST_DEVICE bool is_point(Place place) const {
    return place.board < boards && place.x < width && place.y < height;
  }
  // -1 if it is off the strip, as a place in a wider border may be.
  KIAI_HOST_DEVICE int cell_at(Place place) const {
    const int rest = place.y * pitch + place.x;
    const bool is_on = place.board < boards && place.x < pitch && rest < board_cells;
    return is_on ? place.board * board_cells + rest : -1;
  }
};

// One vector in every board's row.
struct Vector {
  float* data;  // Null for an absent operand.
  int stride;

  KIAI_HOST_DEVICE float* of(int board) const { return data + std::ptrdiff_t{board} * stride; }
};

}  // namespace kiai::backend::cuda::fused
