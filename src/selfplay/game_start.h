// Where a self-play game starts: the empty board, a handicap, a book's opening, or a fork of the
// game before. Some starts depend on the net, so a start asks it about positions until it is
// complete:
//
//   while (const auto position = start.question()) start.answer(the net's prediction for it);
#pragma once

#include <optional>
#include <vector>

#include "data/games/game_record.h"
#include "selfplay/komi_draw.h"
#include "selfplay/opening_book.h"

namespace kiai::selfplay {

struct StartParams {
  KomiDraw komi;
  float opening_share = 0.04F;
  float fork_share = 0;
  float fork_depth = 0.025F;
  float handicap_share = 0;
  int most_handicap = 0;
  float fair_handicap_share = 0.5F;
  BookParams book;
  float other_rules_share = 0;  // SelfPlayParams declares it.

  void declare(Options& options);
  void check(const std::vector<go::BoardSize>& sizes) const;
};

class GameStart {
 public:
  // `blank` has only the size, the usual rules and the seed. `previous` is the last game on this
  // board and has no turns if there was none. `book` may be null.
  GameStart(const StartParams& params, data::GameRecord blank, const data::GameRecord& previous,
            OpeningBook* book, Random& random);

  std::optional<go::Position> question() const;
  void answer(const net::Prediction& prediction);

  // The game so far, whose moves make no rows.
  const data::GameRecord& record() const { return record_; }
  go::Position position() const;
  // Until the game has this many moves, they are drawn from the net's policy.
  int policy_moves() const { return policy_moves_; }
  bool is_from_book() const { return is_from_book_; }

 private:
  void fork(const StartParams& params, const data::GameRecord& parent, Random& random);
  void give_handicap(const StartParams& params, Random& random);
  void ask_for_fair_komi();
  void add_move(go::Move move) { record_.add_turn(move, 0, 0, 0); }

  data::GameRecord record_;
  float komi_offset_ = 0;  // The drawn komi less the usual one. A fair komi gets it too.
  int policy_moves_ = 0;
  bool is_from_book_ = false;
  std::vector<go::Move> trials_;  // A fork's moves that the net has yet to value.
  go::Move best_trial_ = go::kNoMove;
  float best_value_ = 0;
  int komi_fits_left_ = 0;
};

}  // namespace kiai::selfplay
