// A board with everything the rules need to go on: the turn, ko, passes, phase and earlier boards.
// Assigning over a position of the same size allocates only when the history has outgrown it.
// docs/rules.md states the rules.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "go/rules/board.h"
#include "go/rules/encore.h"
#include "go/rules/recent_turns.h"
#include "go/rules/rules.h"

namespace kiai::go {

// Room for every point and the pass.
using MoveBuffer = std::array<Move, kMaxArea + 1>;

class Position {
 public:
  static constexpr int kRecentMoves = 5;

  Position(BoardSize size, const Rules& rules) : Position(Board(size), rules, Color::kBlack) {}
  // Starts from set-up stones, with no history.
  Position(Board board, const Rules& rules, Color to_move);

  const Board& board() const { return board_; }
  BoardSize size() const { return board_.size(); }
  const Rules& rules() const { return rules_; }
  Color to_move() const { return to_move_; }
  int move_count() const { return move_count_; }
  // Stones of the other colour that have left the board.
  int captures(Color color) const { return captures_[color == Color::kWhite ? 1 : 0]; }

  // Under one set of rules, equal only where the same future lies ahead, repetitions aside.
  std::uint64_t key() const;

  // Moves.

  // In the encore a move that clears a mark may be on the marked stone.
  bool is_legal(Move move) const {
    if (move == kPass) return true;
    if (phase() > 0) return is_legal_in_encore(move);
    return board_.at(move) == Color::kEmpty && may_fill(move);
  }
  // In point order, then the pass.
  std::span<const Move> legal_moves(MoveBuffer& buffer) const;

  // Takes a legal move or any empty point, even after the end: recorded games break all the rules.
  void play(Move move);
  // The same, except that the end of a phase is the end of the game. A pass played with play()
  // straight afterwards enters the encore after all.
  void play_without_encore(Move move);

  void set_to_move(Color color);
  // From now on; Game::set_rules also applies them to the past.
  void set_rules(const Rules& rules) { rules_ = rules; }
  // Goes on from an edited board. Only the rules, the handicap and the prisoners remain.
  void restart(Board board, Color to_move);

  // Ko.

  // Where the last move took a ko. kNoMove if it did not, and throughout the encore.
  Point ko_point() const { return ko_point_; }
  // By simple ko or superko, or as a ko capture that is repeated within a phase of the encore.
  bool is_ko_banned(Point point) const;
  PointSet ko_banned_points() const;
  bool is_recapture_blocked(Point point) const { return encore_.is_marked(point); }

  // Phases and the end.

  // 1 and 2 are the encore of territory scoring.
  int phase() const { return encore_.phase(); }
  bool is_in_last_phase() const {
    return rules_.scoring == Scoring::kArea || phase() == Encore::kLastPhase;
  }
  // kEmpty before phase 2.
  Color stone_at_phase_two(Point point) const { return encore_.stone_at_phase_two(point); }
  // The last move ended the game. Play may still go on.
  bool is_over() const { return ending_ != Ending::kNone; }
  // It is over because of a long cycle.
  bool has_no_result() const { return ending_ == Ending::kCycle; }
  bool pass_would_end_phase() const { return passes_ >= 1 || pass_would_repeat(); }
  bool pass_would_end_game() const { return is_in_last_phase() && pass_would_end_phase(); }
  // A pass would answer a first pass, under area rules that let dead stones stay on the board.
  bool pass_would_be_friendly() const {
    return rules_.friendly_pass && rules_.scoring == Scoring::kArea && passes_ == 1 &&
           !pass_would_repeat();
  }

  // Points besides komi.

  int handicap() const { return handicap_; }
  void set_handicap(int stones) { handicap_ = stones; }
  bool button_available() const { return rules_.button && button_taker_ == Color::kEmpty; }
  // What White gets for the handicap and the button and, under territory scoring, for the stones
  // that Black has placed beyond White's before phase 2.
  float white_bonus() const;

  // The recent past.

  // 0 is the last move; kNoMove before the first.
  Move recent_move(int turns_ago) const { return recent_[turns_ago].move; }
  // How many recent moves, up to kRecentMoves, are regular play: in this phase, in alternating
  // colours, and not from before a move that ended the game.
  int history_length() const;
  // Up to RecentTurns::kLength turns ago; 0 is now. Nothing if that is before the start.
  std::optional<Ownership> stones_before(int turns_ago) const;
  // These three stop at the start.
  Board board_before(int turns_ago) const;
  std::uint64_t board_hash_before(int turns_ago) const;
  Point ko_point_before(int turns_ago) const;

 private:
  enum class Ending : std::uint8_t { kNone, kPasses, kCycle };

  // The points whose legality needs a closer look. Any other point is legal if it is empty.
  PointSet doubtful_points() const;
  bool may_fill(Point point) const;
  bool is_banned_suicide(Point point) const;
  bool is_legal_in_encore(Point point) const;
  bool repeats_history(Point point) const;
  bool pass_would_repeat() const;
  // Without superko, a pass that repeats ends the phase and a cycle without passes the game.
  bool can_cycle() const { return rules_.ko == KoRule::kSimple || phase() > 0; }
  std::uint64_t situation() const;
  std::uint64_t ko_capture_key(Point point) const;

  void pass();
  void place(RecentTurns::Turn& turn);
  void begin_next_phase();
  void remember();
  void forget_history();

  Board board_;
  Rules rules_;
  Color to_move_;
  Color button_taker_ = Color::kEmpty;
  Ending ending_ = Ending::kNone;
  Point ko_point_ = kNoMove;
  int passes_ = 0;  // In a row, without the one that took the button.
  int move_count_ = 0;
  int regular_turns_ = 0;
  int handicap_ = 0;
  int black_extra_stones_ = 0;  // Placed before phase 2, less White's.
  std::array<int, 2> captures_{};
  RecentTurns recent_;
  Encore encore_;
  std::vector<std::uint64_t> history_;  // Situations, with the player to move in the low bit.
  std::bitset<2048> history_filter_;    // Rules out most repetitions without a scan.
  // Only where play can cycle: this phase's passes, by situation, and ko captures in the encore.
  std::vector<std::uint64_t> once_a_phase_;
};

}  // namespace kiai::go
