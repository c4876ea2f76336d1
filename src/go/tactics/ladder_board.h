// A board for reading ahead. It keeps no chains, so a move costs little to make and to take back;
// liberties are found on demand, by walks that stop as soon as enough are known. No processor can
// predict the colour of a neighbour, so the loops count where they might branch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "go/rules/board.h"

namespace kiai::go {

class LadderBoard {
 public:
  // A point of a grid with a border around the board.
  using Spot = std::int16_t;

  static constexpr int kStride = kMaxSide + 1;
  static constexpr Spot kNoSpot = 0;
  static constexpr int kMaxMoves = kMaxArea * 3 / 2 + 2;  // Not yet taken back.

  template <int Room>
  struct List {
    std::array<Spot, Room + 1> spots;
    int count = 0;

    void add_if(bool is_wanted, Spot spot) {
      spots[count] = spot;
      count += static_cast<int>(is_wanted);
    }
    const Spot* begin() const { return spots.data(); }
    const Spot* end() const { return spots.data() + count; }
  };
  using Few = List<7>;
  using Many = List<kMaxArea>;

  // False for a move that was refused.
  struct Played {
    Spot spot = kNoSpot;
    int captured = 0;
    Spot ko = kNoSpot;  // Where the opponent may not retake at once.

    explicit operator bool() const { return spot != kNoSpot; }
  };

  explicit LadderBoard(const Board& board) : size_(board.size()) {
    colors_.fill(kBorder);
    for (int y = 0; y < size_.height; ++y) {
      Color* row = &colors_[(y + 1) * kStride + 1];
      for (int x = 0; x < size_.width; ++x) row[x] = board.at(size_.point(x, y));
    }
  }

  Spot spot_of(Point point) const {
    return (size_.y_of(point) + 1) * kStride + size_.x_of(point) + 1;
  }
  Point point_of(Spot spot) const {
    const unsigned from_corner = spot - kStride - 1;
    return from_corner - from_corner / kStride * (kStride - size_.width);
  }
  Color at(Spot spot) const { return colors_[spot]; }

  // The points whose neighbours were looked at since the last call.
  PointSet take_visited() { return std::exchange(visited_, {}); }

  Few neighbors(Spot spot, Color color) {
    Few found;
    visit(spot, [&](Spot next) { found.add_if(at(next) == color, next); });
    return found;
  }

  int count_neighbors(Spot spot, Color color) {
    int count = 0;
    visit(spot, [&](Spot next) { count += static_cast<int>(at(next) == color); });
    return count;
  }

  // Stops at `limit`, which is at most 4.
  Few liberties(Spot stone, int limit) {
    Few found;
    Many stones;
    walk(stone, stones, Color::kEmpty, found, limit);
    found.count = std::min(found.count, limit);
    return found;
  }

  // kNoSpot unless the chain is in atari.
  Spot last_liberty(Spot stone) {
    const Few found = liberties(stone, 2);
    return found.count == 1 ? found.spots[0] : kNoSpot;
  }

  // The last liberty of each enemy chain in atari that touches `stone`, or any stone of its chain.
  Many captures_beside(Spot stone, bool whole_chain) {
    Many enemies;
    Many stones;
    walk(stone, stones, opponent(at(stone)), enemies, whole_chain ? kMaxArea : 0);
    const std::uint32_t first_walk = walks_;
    Many captures;
    for (const Spot enemy : enemies) {
      // If a later walk has met it, that walk was over its chain.
      if (met_by_[enemy] != first_walk) continue;
      const Spot liberty = last_liberty(enemy);
      if (liberty != kNoSpot) captures.add_if(std::ranges::count(captures, liberty) == 0, liberty);
    }
    return captures;
  }

  // Takes an empty spot, and refuses suicide.
  Played play(Spot spot, Color color) {
    Played played{spot};
    colors_[spot] = color;
    for (const Spot next : neighbors(spot, opponent(color))) {
      if (at(next) != Color::kEmpty && !breathes(next)) played.captured += capture(next);
    }
    if (played.captured == 0 && !breathes(spot)) {
      colors_[spot] = Color::kEmpty;
      return {};
    }
    if (played.captured == 1 && count_neighbors(spot, color) == 0 &&
        count_neighbors(spot, Color::kEmpty) == 1) {
      played.ko = captured_[captured_count_ - 1];
    }
    return played;
  }

  // Takes back the latest move.
  void undo(const Played& played) {
    const Color victim = opponent(at(played.spot));
    for (int i = 0; i < played.captured; ++i) colors_[captured_[--captured_count_]] = victim;
    colors_[played.spot] = Color::kEmpty;
  }

 private:
  static constexpr int kSpots = (kMaxSide + 2) * kStride + 1;
  static constexpr auto kBorder = static_cast<Color>(3);

  // The only way from one spot to another, so that visited_ misses nothing.
  template <class Look>
  void visit(Spot spot, Look look) {
    visited_.set(point_of(spot));
    for (const int step : {-kStride, -1, 1, kStride}) look(static_cast<Spot>(spot + step));
  }

  // Spreads from `stone` over its chain, and lists the chain's neighbours of the colour `sought`.
  // It stops after the stone with which it has found `enough` of them.
  template <class Found>
  void walk(Spot stone, Many& stones, Color sought, Found& found, int enough) {
    const Color color = at(stone);
    const std::uint32_t walk = met_by_[stone] = ++walks_;
    stones.add_if(true, stone);
    int done = 0;
    do {
      visit(stones.spots[done++], [&](Spot next) {
        const bool is_new = std::exchange(met_by_[next], walk) != walk;
        const Color there = at(next);
        stones.add_if(is_new & (there == color), next);
        found.add_if(is_new & (there == sought), next);
      });
    } while ((done < stones.count) & (found.count < enough));
  }

  bool breathes(Spot stone) { return liberties(stone, 1).count > 0; }

  // Takes a chain without liberties.
  int capture(Spot stone) {
    Few none;
    Many stones;
    walk(stone, stones, Color::kEmpty, none, 1);
    for (const Spot spot : stones) colors_[captured_[captured_count_++] = spot] = Color::kEmpty;
    return stones.count;
  }

  BoardSize size_;
  std::array<Color, kSpots> colors_;
  std::array<std::uint32_t, kSpots> met_by_{};  // The number of the last walk that met each spot.
  std::uint32_t walks_ = 0;
  std::array<Spot, kMaxArea + kMaxMoves> captured_;
  int captured_count_ = 0;
  PointSet visited_;
};

}  // namespace kiai::go
