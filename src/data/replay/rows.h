// Training rows: recorded positions with their targets, packed for the trainer's device. A row is
// some grids and some scalars. A grid has one byte for every point and one for the pass, so a
// single permutation turns them all.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "data/replay/targets.h"

namespace kiai::data {

// A target and its place in a row. What it does not have is at -1.
struct PlacedTarget : Target {
  int grid = -1;
  int first_scalar = 0;
  int scalars = 0;
  int known_scalar = -1;   // 1 if the writer knew the target. Shares that are all zero need none.
  bool is_shared = false;  // An earlier target writes this place.
};

// The first grids hold the net's planes as bits: two grids, the low byte first, for every sixteen.
// The first scalars are its global inputs. The targets follow.
struct RowLayout {
  static constexpr int kPlanesAWord = 16;

  explicit RowLayout(const std::shared_ptr<const net::Codec>& net_codec,
                     const TargetParams& params = {})
      : RowLayout(net_codec, params, targets_for(*net_codec)) {}
  RowLayout(std::shared_ptr<const net::Codec> net_codec, const TargetParams& params,
            std::span<const Target> table);

  // Throws if there is none of that name.
  const PlacedTarget& target(std::string_view name) const;
  // Whether the net can play on the game's board, and be told its rules.
  bool takes(const GameRecord& game) const;
  int grid_bytes(go::BoardSize size) const { return grids * (size.area() + 1); }
  std::int64_t row_bytes(go::BoardSize size) const {
    return grid_bytes(size) + scalars * std::int64_t{sizeof(float)};
  }

  std::shared_ptr<const net::Codec> codec;
  int planes;
  int globals;
  int plane_words;
  int grids;
  int scalars;
  std::vector<PlacedTarget> targets;  // With the weights that the user chose.
  net::OutputChannels auxiliary;
  float search_value_share;
  float score_horizon;
};

// All on one board.
struct Rows {
  go::BoardSize size;
  RowLayout layout{net::native::codec()};
  std::vector<std::uint8_t> grids;  // [row][grid][point, then pass]
  std::vector<float> scalars;       // [row][scalar]

  std::int64_t count() const { return std::ssize(scalars) / layout.scalars; }
  // New rows are zeros.
  void resize(std::int64_t rows);

  // Replays the game. Throws if it is on another board or holds an illegal move, and the rows are
  // then unusable.
  void append(const GameRecord& game);
  // The same, into rows that are there and zero. Threads may write different rows at once.
  void write(const GameRecord& game, std::int64_t first_row);

  void copy_row(std::int64_t from, std::int64_t to);

  // The permutations of the points that turn a row into an equally true one.
  std::vector<std::vector<int>> symmetries() const;

  std::span<std::uint8_t> grid(std::int64_t row, int which) {
    return std::span(grids).subspan((row * layout.grids + which) * (size.area() + 1),
                                    size.area() + 1);
  }
  std::span<float> scalars_of(std::int64_t row) {
    return std::span(scalars).subspan(row * layout.scalars, layout.scalars);
  }
};

}  // namespace kiai::data
