// Game review. A Review holds what is known of one game so far, and judges its moves from that.
// review_game fills one in; reviewer.h does so for many games at once.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "go/records/game_file.h"
#include "go/records/sgf/reader.h"
#include "review/verdict.h"
#include "search/pool/analysis.h"

namespace kiai::review {

// Raise it when the same settings come to give other verdicts, so that stored reviews are not taken
// for current ones.
inline constexpr int kMethodVersion = 3;
inline constexpr int kMostSecondLooks = go::kMaxSgfSteps;  // One for every move.

struct ReviewSettings {
  std::int64_t visits = 0;  // For each position; 0 picks a number that suits the device.
  int listed = 10;          // How many of the worst mistakes are listed. Not an option.
  // After the first pass over a game, up to this many of its suspects get deeper searches.
  int second_looks = kMostSecondLooks;
  int candidates = 5;
  int line_length = 10;
  std::int64_t seed = 0;
  bool has_built_in_net = false;  // Not an option. Reviews then say how far to trust it.

  void declare(Options& options);
};

// What a review says of its net.
struct NetFacts {
  std::string name;
  bool has_score = false;            // Without it, leads are 0.
  std::vector<std::string> caveats;  // How far to trust the result, in sentences.
};

NetFacts facts_of(const backend::Model& model, const go::Position& game, bool is_built_in);

// One player's judged moves.
struct MoveTally {
  int moves = 0;
  float points_lost = 0;
  std::array<int, static_cast<int>(Grade::kBlunder) + 1> by_grade{};

  int count(Grade grade) const { return by_grade[static_cast<int>(grade)]; }
};

// For one thread at a time, even when it is only read.
class Review {
 public:
  Review(const go::Game& game, const backend::Model& model, const ReviewSettings& settings);
  Review(go::Game game, NetFacts net, int listed);

  const go::Game& game() const { return game_; }
  go::BoardSize size() const { return game_.position().size(); }
  const std::string& net_name() const { return net_.name; }
  bool has_score() const { return net_.has_score; }
  const std::vector<std::string>& caveats() const { return net_.caveats; }

  // Turn n is the position after n moves, in which move n + 1 was played.
  int move_count() const { return static_cast<int>(move_steps_.size()); }
  go::Game::Play move(int number) const;
  // Quick for turns in rising order.
  go::Position position(int turn) const;
  // Empty until it has been searched.
  const std::optional<PositionReview>& at(int turn) const { return turns_[turn]; }
  void set(int turn, PositionReview found);

  // A searched turn, with the game's move among its `played` as soon as that can be judged.
  PositionReview settled(int turn) const;
  // As shown_candidates gives them.
  std::vector<Candidate> candidates(int turn) const;

  // Empty until the turns before and after it are known, and for good if the opponent did not have
  // the next turn on the board that it left.
  std::optional<Verdict> verdict(int number) const;
  // The worst inaccuracies, mistakes and blunders, costliest first, with each player's worst
  // among them. A player who keeps missing one point is told once, at the costliest miss.
  std::vector<Verdict> mistakes() const;
  // The numbers of the moves that the review blames: those listed in mistakes(), and then every
  // other mistake and blunder.
  std::vector<int> suspects() const;
  MoveTally tally(go::Color color) const;

 private:
  std::optional<PlayedMove> unlisted_move(int turn) const;

  bool is_answered(int number) const;
  std::optional<PlayedMove> played(int number) const;

  go::Game game_;
  mutable go::Game walked_;  // The steps up to the position that was last asked for.
  std::size_t listed_;
  NetFacts net_;
  std::vector<std::size_t> move_steps_;  // Where in the game's steps each move is.
  std::vector<std::optional<PositionReview>> turns_;
};

// Called on the reviewing thread as each turn is set: roughly in order, and again at a second look.
using TurnListener = std::function<void(const Review& review, int turn)>;

// Returns when all is known, or soon after `stop`, with what is. Other threads may use the pool
// meanwhile. Throws if the net cannot play on the board or the back end fails.
Review review_game(search::AnalysisPool& pool, const go::Game& game, const ReviewSettings& settings,
                   const TurnListener& on_turn = {}, const std::stop_token& stop = {});

// The output formats of docs/review.md. The review may be unfinished, and the GameFile is the
// record of its game.

// The `notes` below.
std::string notes_json(const go::GameFile& record);
// {"format", "version", "game", "notes", "net", "has_score", "caveats", "turns", "mistakes"}
std::string review_json(const Review& review, const go::GameFile& record);
// The record with all that it had, a comment on each move and a variation for each mistake.
go::SgfTree annotated_record(const Review& review, const go::GameFile& file);
inline std::string annotated_sgf(const Review& review, const go::GameFile& file) {
  return annotated_record(review, file).to_sgf();
}
std::string review_html(const Review& review, const go::GameFile& file);

// These find the list of mistakes in a stored review without parsing all of it: as JSON in a text
// of review_json, and one a line in a text of annotated_sgf.
std::string_view mistakes_in_json(std::string_view json);
std::string_view mistakes_in_sgf(std::string_view sgf);

}  // namespace kiai::review
