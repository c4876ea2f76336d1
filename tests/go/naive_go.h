// The rules a second time, as plainly as they can be written: a board is a string, liberties come
// from flood fills, and every earlier board is kept. Shares no logic with src/go.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "go/rules.h"

namespace kiai::test {

class NaiveGo {
 public:
  NaiveGo(BoardSize size, const Rules& rules)
      : size_(size), rules_(rules), board_(size.area(), '.'), seen_{{board_, mover_}} {}

  // X, O and . in point order.
  const std::string& board() const { return board_; }
  int lost(char color) const { return placed_[color == 'O'] - std::ranges::count(board_, color); }

  std::vector<Move> legal_moves() const {
    std::vector<Move> moves;
    for (Point point = 0; point < size_.area(); ++point) {
      if (is_legal(point)) moves.push_back(point);
    }
    moves.push_back(kPass);
    return moves;
  }

  void play(Move move) {
    previous_ = board_;
    if (move != kPass) {
      board_ = board_after(move);
      ++placed_[mover_ == 'O'];
    }
    mover_ = enemy();
    seen_.emplace(board_, mover_);
  }

  // 0 for an empty point.
  int liberties(int point) const {
    if (board_[point] == '.') return 0;
    std::set<int> empty;
    for (const int stone : connected(board_, point)) {
      for (const int next : neighbors(stone)) {
        if (board_[next] == '.') empty.insert(next);
      }
    }
    return static_cast<int>(empty.size());
  }

  float black_lead() const {
    int lead = 0;
    for (int point = 0; point < size_.area(); ++point) {
      const auto counts_for = [&](char own, char other) {
        return board_[point] == own || (board_[point] == '.' && reaches(board_, point, own) &&
                                        !reaches(board_, point, other));
      };
      if (counts_for('X', 'O')) ++lead;
      if (counts_for('O', 'X')) --lead;
    }
    return static_cast<float>(lead) - rules_.komi;
  }

 private:
  char enemy() const { return mover_ == 'X' ? 'O' : 'X'; }

  bool is_legal(int point) const {
    if (board_[point] != '.') return false;
    const std::string after = board_after(point);
    if (after[point] == '.' && (!rules_.suicide || after == board_)) return false;
    if (rules_.ko == KoRule::kSimple) return after != previous_;
    if (rules_.ko == KoRule::kPositional && seen_.contains({after, mover_})) return false;
    return !seen_.contains({after, enemy()});
  }

  std::string board_after(int point) const {
    std::string board = board_;
    board[point] = mover_;
    const auto remove_if_dead = [&](int stone) {
      if (reaches(board, stone, '.')) return;
      for (const int dead : connected(board, stone)) board[dead] = '.';
    };
    for (const int next : neighbors(point)) {
      if (board[next] == enemy()) remove_if_dead(next);
    }
    remove_if_dead(point);
    return board;
  }

  std::vector<int> neighbors(int point) const {
    std::vector<int> points;
    points.reserve(4);
    if (point % size_.width > 0) points.push_back(point - 1);
    if (point % size_.width < size_.width - 1) points.push_back(point + 1);
    if (point >= size_.width) points.push_back(point - size_.width);
    if (point + size_.width < size_.area()) points.push_back(point + size_.width);
    return points;
  }

  // The points of `start`'s colour that are joined to it.
  std::vector<int> connected(std::string board, int start) const {
    const char color = std::exchange(board[start], '#');
    std::vector<int> points{start};
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (const int next : neighbors(points[i])) {
        if (board[next] != color) continue;
        board[next] = '#';
        points.push_back(next);
      }
    }
    return points;
  }

  bool reaches(const std::string& board, int start, char color) const {
    const auto touches = [&](int point) {
      return std::ranges::any_of(neighbors(point), [&](int next) { return board[next] == color; });
    };
    return touches(start) || std::ranges::any_of(connected(board, start), touches);
  }

  BoardSize size_;
  Rules rules_;
  char mover_ = 'X';
  std::string board_;
  std::string previous_;
  std::set<std::pair<std::string, char>> seen_;  // With the player to move.
  std::array<int, 2> placed_{};
};

}  // namespace kiai::test
