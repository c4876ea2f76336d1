// A board for reading ahead. It keeps no chains, so a move costs little to make and to take back;
// liberties are found on demand, by walks that stop as soon as enough are known.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "go/rules/board.h"

namespace kiai::go {

class LadderBoard {
 public:
  // A point of a grid with a border around the board.
  using Spot = std::int16_t;

  static constexpr int kStride = kMaxSide + 1;
  static constexpr std::array<int, 4> kSteps{-kStride, -1, 1, kStride};
  static constexpr Spot kNoSpot = 0;
  static constexpr int kMaxMoves = kMaxArea * 3 / 2 + 2;  // Not yet taken back.

  struct Liberties {
    std::array<Spot, 4> spots{};
    int count = 0;
  };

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
  Point point_of(Spot spot) const { return size_.point(spot % kStride - 1, spot / kStride - 1); }
  Color at(Spot spot) const { return colors_[spot]; }

  int count_neighbors(Spot spot, Color color) const {
    int count = 0;
    for (const int step : kSteps) count += static_cast<int>(at(spot + step) == color);
    return count;
  }

  Liberties empty_neighbors(Spot spot) const {
    Liberties found;
    for (const int step : kSteps) {
      found.spots[found.count] = spot + step;
      found.count += static_cast<int>(at(spot + step) == Color::kEmpty);
    }
    return found;
  }

  // Lists a chain. The list lasts until the next walk.
  std::span<const Spot> chain(Spot stone) {
    return walk(stone, [](Spot /*liberty*/) { return false; });
  }

  // Stops at `limit`, which is at most 4.
  Liberties liberties(Spot stone, int limit) {
    Liberties found;
    walk(stone, [&](Spot liberty) {
      const auto& [first, second, third, fourth] = found.spots;
      if (liberty == first || liberty == second || liberty == third) return false;
      found.spots[found.count++] = liberty;
      return found.count == limit;
    });
    return found;
  }

  // kNoSpot unless the chain is in atari.
  Spot last_liberty(Spot stone) {
    if (count_neighbors(stone, Color::kEmpty) >= 2) return kNoSpot;
    const Liberties found = liberties(stone, 2);
    return found.count == 1 ? found.spots[0] : kNoSpot;
  }

  // Takes an empty spot, and refuses suicide.
  Played play(Spot spot, Color color) {
    Played played{spot};
    colors_[spot] = color;
    for (const int step : kSteps) {
      if (at(spot + step) == opponent(color) && !breathes(spot + step)) {
        played.captured += capture(spot + step);
      }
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

  // Spreads over a chain until is_enough(liberty), and returns the stones it reached. They count as
  // border meanwhile, which saves a set of those seen.
  template <class IsEnough>
  std::span<const Spot> walk(Spot stone, IsEnough is_enough) {
    const Color color = at(stone);
    std::size_t count = 0;
    const auto reach = [&](Spot spot) { colors_[walked_[count++] = spot] = kBorder; };
    const auto stops_at = [&](Spot spot) {
      if (at(spot) == color) reach(spot);
      return at(spot) == Color::kEmpty && is_enough(spot);
    };
    reach(stone);
    for (std::size_t i = 0; i < count; ++i) {
      const Spot spot = walked_[i];
      if (std::ranges::any_of(kSteps, [&](int step) { return stops_at(spot + step); })) break;
    }
    for (std::size_t i = 0; i < count; ++i) colors_[walked_[i]] = color;
    return {walked_.data(), count};
  }

  bool breathes(Spot stone) {
    return count_neighbors(stone, Color::kEmpty) > 0 || liberties(stone, 1).count > 0;
  }

  int capture(Spot stone) {
    const std::span<const Spot> stones = chain(stone);
    for (const Spot spot : stones) colors_[captured_[captured_count_++] = spot] = Color::kEmpty;
    return static_cast<int>(stones.size());
  }

  BoardSize size_;
  std::array<Color, kSpots> colors_;
  std::array<Spot, kMaxArea> walked_;
  std::array<Spot, kMaxArea + kMaxMoves> captured_;
  int captured_count_ = 0;
};

}  // namespace kiai::go
