// Life and death of one group. It starts no thread, and solvers share nothing.
// docs/life.md says what each status means.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "go/rules/position.h"

namespace kiai::life {

// From the defender's best to its worst.
enum class Status : std::uint8_t { kAlive, kSeki, kKo, kDead };

// "alive", "seki", "ko" or "dead".
std::string_view status_name(Status status);

struct Problem {
  go::Color defender = go::Color::kBlack;
  go::PointSet group;   // The stones in question.
  go::PointSet region;  // Where the fight takes place. Both sides play only here.
  go::PointSet vital;   // The group lives if one of these points stays the defender's.
  go::PointSet safe;    // The stones around the region that count as alive, of both colours.
  go::PointSet fringe;  // The far points of the region, which are played only next to a stone.
  go::PointSet exits;   // The group has run away once it reaches one of these points of the region.
  std::uint64_t board_hash = 0;  // Tells the problem's own board from later ones.
};

// The group of a stone that the user marked. Throws if the point is empty.
Problem problem_at(const go::Board& board, go::Point stone);
// The group that a problem file asks about. Throws if there is none.
Problem problem_of(const go::Board& board);

struct Answer {
  Status status = Status::kAlive;
  // The key move first, then each colour in turn. Empty if no move is needed or none helps, except
  // that a player who has just been answered gets its most stubborn resistance.
  std::vector<go::Move> line;
  bool is_proven = false;  // Otherwise it is the best guess when the time ran out.
};

// Reads one position out, in as many steps as it takes.
class Solver {
 public:
  // `now` is the problem's board or any later position, with its player to move and its ko ban.
  Solver(const Problem& problem, go::Position now);
  ~Solver();

  // Goes on from where the last call stopped.
  Answer read(double seconds);
  // Whether the last call had all the time that it needed, for the line too.
  bool is_done() const { return is_done_; }

 private:
  struct Search;

  const Problem problem_;
  const go::Position now_;
  std::unique_ptr<Search> search_;  // Null if the group has too much room.
  bool is_done_ = false;
};

inline Answer solve(const Problem& problem, const go::Position& now, double seconds) {
  return Solver(problem, now).read(seconds);
}

}  // namespace kiai::life
