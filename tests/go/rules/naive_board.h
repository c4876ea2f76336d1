// Stones and areas a second time, as plainly as they can be written: a board is a string of X, O
// and ., and everything comes from flood fills. Shares no logic with src/go.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "go/types.h"

namespace kiai::test {

constexpr char other_mark(char mark) { return mark == 'X' ? 'O' : 'X'; }

struct NaiveBoard {
  using Points = std::vector<int>;

  int width;
  std::string marks;

  bool operator==(const NaiveBoard&) const = default;
  int area() const { return static_cast<int>(marks.size()); }
  int lead() const { return std::ranges::count(marks, 'X') - std::ranges::count(marks, 'O'); }

  Points neighbors(int point) const {
    Points points;
    points.reserve(4);
    if (point % width > 0) points.push_back(point - 1);
    if (point % width < width - 1) points.push_back(point + 1);
    if (point >= width) points.push_back(point - width);
    if (point + width < area()) points.push_back(point + width);
    return points;
  }

  // The points with `start`'s mark that are joined to it.
  Points connected(int start) const {
    std::string unseen = marks;
    const char mark = std::exchange(unseen[start], '#');
    Points points{start};
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (const int next : neighbors(points[i])) {
        if (unseen[next] != mark) continue;
        unseen[next] = '#';
        points.push_back(next);
      }
    }
    return points;
  }

  std::vector<Points> components(char mark) const {
    std::vector<Points> all;
    NaiveBoard rest = *this;
    for (int point = 0; point < area(); ++point) {
      if (rest.marks[point] == mark) rest.paint(all.emplace_back(connected(point)), '#');
    }
    return all;
  }

  void paint(const Points& points, char mark) {
    for (const int point : points) marks[point] = mark;
  }

  bool touches(int point, char mark) const {
    return std::ranges::any_of(neighbors(point), [&](int next) { return marks[next] == mark; });
  }

  bool reaches(int start, char mark) const {
    return touches(start, mark) ||
           std::ranges::any_of(connected(start), [&](int point) { return touches(point, mark); });
  }

  // 0 for an empty point.
  int liberties(int point) const {
    if (marks[point] == '.') return 0;
    std::set<int> empty;
    for (const int stone : connected(point)) {
      for (const int next : neighbors(stone)) {
        if (marks[next] == '.') empty.insert(next);
      }
    }
    return static_cast<int>(empty.size());
  }

  NaiveBoard after(int point, char mover) const {
    NaiveBoard board = *this;
    board.marks[point] = mover;
    const auto remove_if_dead = [&](int stone) {
      if (!board.reaches(stone, '.')) board.paint(board.connected(stone), '.');
    };
    for (const int next : neighbors(point)) {
      if (board.marks[next] == other_mark(mover)) remove_if_dead(next);
    }
    remove_if_dead(point);
    return board;
  }

  NaiveBoard tromp_taylor_area() const {
    NaiveBoard owners = *this;
    for (const Points& region : components('.')) {
      const bool black = reaches(region[0], 'X');
      if (black != reaches(region[0], 'O')) owners.paint(region, black ? 'X' : 'O');
    }
    return owners;
  }

  NaiveBoard basic_area(bool suicide) const {
    NaiveBoard owners = tromp_taylor_area();
    for (const char player : {'X', 'O'}) {
      for (const Points& region : pass_alive_regions(player, suicide)) {
        const auto is_inner = [&](int point) { return !touches(point, player); };
        if (std::ranges::count_if(region, is_inner) <= 1) owners.paint(region, player);
      }
    }
    return owners;
  }

  // Benson's algorithm.
  std::vector<Points> pass_alive_regions(char player, bool suicide) const {
    NaiveBoard open = *this;
    std::ranges::replace(open.marks, other_mark(player), '.');
    std::vector<Points> regions = open.components('.');
    for (std::size_t before = 0; std::exchange(before, regions.size()) != regions.size();) {
      for (const Points& chain : components(player)) {
        NaiveBoard marked = *this;
        marked.paint(chain, '#');
        const auto is_near = [&](int point) { return marked.touches(point, '#'); };
        const auto is_vital = [&](const Points& region) {
          return std::ranges::all_of(region, [&](int point) {
            return is_near(point) || (marks[point] != '.' && !suicide);
          });
        };
        if (std::ranges::count_if(regions, is_vital) >= 2) continue;
        std::erase_if(regions,
                      [&](const Points& all) { return std::ranges::any_of(all, is_near); });
      }
    }
    return regions;
  }
};

}  // namespace kiai::test
