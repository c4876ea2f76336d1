// Ladders a second time, as plainly as they can be written: a new board for every move, and
// everything counted afresh.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "go/tactics/ladder.h"

namespace kiai::test {

class NaiveLadders {
 public:
  static go::Ladders read(const go::Board& board, go::Point ko_point) {
    go::Ladders ladders;
    for (go::Point chain = 0; chain < board.area(); ++chain) {
      if (board.at(chain) == go::Color::kEmpty || board.chain_of(chain) != chain) continue;
      const NaiveLadders start(board, chain, ko_point, 0);
      bool caught = board.liberties(chain) == 1 && start.restarted().defender_loses();
      if (board.liberties(chain) == 2) {
        for (const go::Point atari : start.liberties(chain)) {
          const auto next = start.after(atari, start.attacker());
          if (!next || !next->restarted().defender_loses()) continue;
          (start.attacker() == go::Color::kBlack ? ladders.black_starts : ladders.white_starts)
              .set(atari);
          caught = true;
        }
      }
      board.for_each_stone(chain, [&](go::Point stone) {
        if (caught) ladders.stones.set(stone);
      });
    }
    return ladders;
  }

 private:
  NaiveLadders(go::Board board, go::Point prey, go::Point ko_point, int depth)
      : board_(std::move(board)), prey_(prey), ko_point_(ko_point), depth_(depth) {}

  NaiveLadders restarted() const { return {board_, prey_, go::kNoMove, 0}; }
  go::Color defender() const { return board_.at(prey_); }
  go::Color attacker() const { return go::opponent(defender()); }
  bool is_too_deep() const { return depth_ >= board_.area() * 3 / 2; }

  std::optional<NaiveLadders> after(go::Point move, go::Color color) const {
    if (move == ko_point_ || board_.is_suicide(move, color)) return std::nullopt;
    NaiveLadders next(board_, prey_, go::kNoMove, depth_ + 1);
    const go::Board::Removed removed = next.board_.place(move, color);
    if (removed.captured == 1 && next.board_.is_lone(move) && next.board_.liberties(move) == 1) {
      next.ko_point_ = removed.last_captured;
    }
    return next;
  }

  std::vector<go::Point> around(go::Point point, go::Color color) const {
    std::vector<go::Point> points;
    for (const go::Point neighbor : board_.neighbors(point)) {
      if (board_.at(neighbor) == color) points.push_back(neighbor);
    }
    return points;
  }

  std::vector<go::Point> around_chain(go::Point chain, go::Color color) const {
    std::set<go::Point> points;
    board_.for_each_stone(chain, [&](go::Point stone) {
      for (const go::Point point : around(stone, color)) points.insert(point);
    });
    return {points.begin(), points.end()};
  }

  std::vector<go::Point> liberties(go::Point chain) const {
    return around_chain(chain, go::Color::kEmpty);
  }
  int room(go::Point point) const {
    return static_cast<int>(around(point, go::Color::kEmpty).size());
  }

  std::set<go::Point> captures() const {
    std::set<go::Point> moves;
    for (const go::Point stone : around_chain(prey_, attacker())) {
      if (board_.liberties(stone) == 1) moves.insert(liberties(stone)[0]);
    }
    return moves;
  }

  bool defender_loses() const {
    if (is_too_deep()) return true;
    if (board_.liberties(prey_) >= 2 || ko_point_ != go::kNoMove) return false;
    const go::Point liberty = liberties(prey_)[0];
    int gained = room(liberty);
    for (const go::Point stone : around(liberty, defender())) {
      gained = std::max(gained, board_.liberties(stone) - 1);
    }
    for (const go::Point stone : around(liberty, attacker()))
      gained += board_.liberties(stone) == 1;
    if (gained >= 3) return false;

    std::set<go::Point> moves = captures();
    moves.insert(liberty);
    return std::ranges::all_of(moves, [&](go::Point move) {
      const auto next = after(move, defender());
      return !next || next->attacker_wins();
    });
  }

  bool is_dead_ko(go::Point liberty) const {
    const NaiveLadders unbanned = restarted();
    const auto taken = unbanned.after(liberty, attacker());
    const auto filled = unbanned.after(liberty, defender());
    return taken && taken->ko_point_ != go::kNoMove &&
           (!filled || filled->board_.liberties(prey_) <= 2);
  }

  bool attacker_wins() const {
    if (is_too_deep()) return true;
    if (board_.liberties(prey_) != 2) return board_.liberties(prey_) < 2;
    std::vector<go::Point> moves = liberties(prey_);
    if (is_dead_ko(moves[0]) && is_dead_ko(moves[1]) && captures().empty()) return true;
    if (std::ranges::count(board_.neighbors(moves[0]), moves[1]) == 0) {
      if (room(moves[0]) >= 3 && room(moves[1]) >= 3) return false;
      if (room(moves[0]) >= 3) moves = {moves[0]};
      if (room(moves.back()) >= 3) moves = {moves.back()};
    }
    return std::ranges::any_of(moves, [&](go::Point move) {
      const auto next = after(move, attacker());
      return next && next->defender_loses();
    });
  }

  go::Board board_;
  go::Point prey_;
  go::Point ko_point_;
  int depth_;
};

}  // namespace kiai::test
