#include "go/life.h"

#include <algorithm>

#include "go/regions.h"
#include "go/scoring.h"

namespace kiai {
namespace {

// A maximal connected set of points that are not the player's.
struct Region {
  // The chains for which this region is an eye. They all touch one point, so there are at most 4.
  std::array<Point, 4> vital_to;
  int vital_count;
  bool is_small;  // At most one point lacks a neighbour of the player's: no room for two eyes.
  bool enclosed;  // Every chain around it still counts as alive.
};

class Benson {
 public:
  Benson(const Board& board, Color player, bool suicide) : board_(board), player_(player) {
    const auto is_open = [&](Point point) { return board.at(point) != player; };
    for_each_region(board, is_open, [&](std::span<const Point> points) {
      for (const Point point : points)
        region_of_[point] = static_cast<std::uint16_t>(region_count_);
      regions_[region_count_++] = describe(points, suicide);
    });
  }

  void mark_pass_alive(Ownership& area) {
    while (drop_chains_short_of_eyes()) {
    }
    if (!any_alive_) return;
    for (Point point = 0; point < board_.area(); ++point) {
      const bool kept = board_.at(point) == player_ ? !dropped_[board_.chain_of(point)]
                                                    : is_territory(regions_[region_of_[point]]);
      if (kept) area[point] = player_;
    }
  }

 private:
  static bool is_territory(const Region& region) { return region.enclosed && region.is_small; }

  Region describe(std::span<const Point> points, bool suicide) const {
    Region region{.vital_to = {}, .vital_count = 0, .is_small = false, .enclosed = true};
    int interior = 0;
    bool first = true;
    for (const Point point : points) {
      std::array<Point, 4> chains{};
      auto* end = chains.begin();
      for (const Point neighbor : board_.neighbors(point)) {
        const Point chain = board_.chain_of(neighbor);
        if (board_.at(neighbor) == player_ && std::find(chains.begin(), end, chain) == end) {
          *end++ = chain;
        }
      }
      if (end == chains.begin() && ++interior > 1 && !first && region.vital_count == 0) break;
      // Where suicide is legal the opponent can empty the points of its own stones.
      if (board_.at(point) != Color::kEmpty && !suicide) continue;
      if (first) {
        region.vital_to = chains;
        region.vital_count = static_cast<int>(end - chains.begin());
        first = false;
      }
      const auto is_apart = [&](Point chain) {
        return std::find(chains.begin(), end, chain) == end;
      };
      auto* vital = region.vital_to.begin();
      region.vital_count =
          static_cast<int>(std::remove_if(vital, vital + region.vital_count, is_apart) - vital);
    }
    region.is_small = interior <= 1;
    return region;
  }

  // Returns whether another pass is needed.
  bool drop_chains_short_of_eyes() {
    std::array<std::uint8_t, kMaxArea> eyes{};
    for (const Region& region : std::span(regions_.data(), region_count_)) {
      for (int i = 0; region.enclosed && i < region.vital_count; ++i) ++eyes[region.vital_to[i]];
    }
    any_alive_ = std::ranges::any_of(eyes, [](int count) { return count >= 2; });
    if (!any_alive_) return false;

    bool changed = false;
    for (Point chain = 0; chain < board_.area(); ++chain) {
      if (board_.at(chain) != player_ || board_.chain_of(chain) != chain) continue;
      if (dropped_[chain] || eyes[chain] >= 2) continue;
      dropped_[chain] = changed = true;
      board_.for_each_stone(chain, [&](Point stone) {
        for (const Point neighbor : board_.neighbors(stone)) {
          if (board_.at(neighbor) != player_) regions_[region_of_[neighbor]].enclosed = false;
        }
      });
    }
    return changed;
  }

  const Board& board_;
  Color player_;
  std::array<Region, kMaxArea / 2 + 1> regions_;
  std::size_t region_count_ = 0;
  std::array<std::uint16_t, kMaxArea> region_of_{};
  std::array<bool, kMaxArea> dropped_{};
  bool any_alive_ = false;
};

}  // namespace

Ownership pass_alive_area(const Board& board, bool suicide) {
  Ownership area{};
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    Benson(board, player, suicide).mark_pass_alive(area);
  }
  return area;
}

Ownership basic_area(const Board& board, bool as_if_suicide) {
  Ownership area = area_ownership(board);
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    Benson(board, player, as_if_suicide).mark_pass_alive(area);
  }
  return area;
}

bool is_settled(const Board& board, const Ownership& pass_alive) {
  return std::none_of(pass_alive.begin(), pass_alive.begin() + board.area(),
                      [](Color owner) { return owner == Color::kEmpty; });
}

Ownership final_ownership(const Position& position) {
  return position.is_over() ? area_ownership(position.board())
                            : basic_area(position.board(), position.rules().suicide);
}

std::bitset<kMaxArea> pointless_moves(const Position& position, const Ownership& pass_alive) {
  const Board& board = position.board();
  const Color player = position.to_move();
  const auto is_territory = [&](Point point) {
    return pass_alive[point] != Color::kEmpty && board.at(point) != pass_alive[point];
  };
  const auto is_prisoner = [&](Point point) {
    return pass_alive[point] == player && board.at(point) != Color::kEmpty;
  };
  std::bitset<kMaxArea> pointless;
  for_each_region(board, is_territory, [&](std::span<const Point> region) {
    if (std::ranges::any_of(region, is_prisoner)) return;
    for (const Point point : region) pointless.set(point);
  });
  return pointless;
}

}  // namespace kiai
