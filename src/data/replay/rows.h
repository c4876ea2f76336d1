// Training rows: recorded positions with their targets, packed for the trainer's device.
// Everything is from the view of the player to move.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "data/games/game_record.h"
#include "net/inputs/native_codec.h"

namespace kiai::data {

struct Rows {
  // Each has one byte for every point and one for the pass, so a single permutation turns them all.
  enum Grid : std::uint8_t {
    kPlanesLow,  // The codec's planes, as bits.
    kPlanesHigh,
    kPolicy,      // 255 sqrt(p).
    kNextPolicy,  // The opponent's reply; zeros if that turn was not recorded.
    kOwnership,   // At the end of the game: 0 the opponent's, 1 nobody's, 2 own.
    kGrids
  };

  // Half the result and half a lambda-return of search values, then three shorter horizons.
  static constexpr int kValueTargets = 4;

  enum Scalar : std::uint8_t {
    kGlobals = 0,
    kValues = net::native::kGlobals,  // [kValueTargets][win, loss, draw]
    kScore = kValues + 3 * kValueTargets,
    kIsCounted,  // 0 if the score, which is then 0, and the ownership are not known.
    kResult,     // 1 for a win, -1 for a loss, 0 for a draw.
    kScalars
  };

  static int grid_bytes(go::BoardSize size) { return kGrids * (size.area() + 1); }
  static std::int64_t row_bytes(go::BoardSize size) {
    return grid_bytes(size) + kScalars * std::int64_t{sizeof(float)};
  }

  std::int64_t count() const { return std::ssize(scalars) / kScalars; }
  void reserve(std::int64_t rows) {
    grids.reserve(rows * grid_bytes(size));
    scalars.reserve(rows * kScalars);
  }

  // Replays the game. Throws if it is on another board or holds an illegal move, and the rows are
  // then unusable.
  void append(const GameRecord& game);

  go::BoardSize size;
  std::shared_ptr<const net::Codec> codec =
      net::native::codec();         // With 16 planes and 3 globals at most.
  std::vector<std::uint8_t> grids;  // [row][Grid][point, then pass]
  std::vector<float> scalars;       // [row][Scalar]
};

}  // namespace kiai::data
