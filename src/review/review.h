// Game review. A Review holds what is known of one game so far, and judges its moves from that.
// review_game fills one in; reviewer.h does so for many games at once. Win rates, leads and
// ownership are from Black's view, and losses from the mover's.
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
#include "search/pool/analysis.h"

namespace kiai::review {

// Raise it when the same settings come to give other verdicts, so that stored reviews are not taken
// for current ones.
inline constexpr int kMethodVersion = 2;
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

struct Outlook {
  float win_rate = 0.5F;
  float lead = 0;
};

struct Candidate {
  go::Move move = go::kPass;
  std::int64_t visits = 0;
  float win_rate = 0.5F;
  float lead = 0;
  float prior = 0;
  std::vector<go::Move> line;  // Starts with `move`.
  // From a search of the position after it, if a second look has made one.
  std::optional<Outlook> checked;
};

struct PositionReview {
  std::int64_t visits = 0;
  float win_rate = 0.5F;
  float lead = 0;
  std::vector<Candidate> candidates;  // Best first; never empty.
  std::vector<float> ownership;       // By point, from -1 to 1. Empty for a net without it.
};

PositionReview position_review_of(const search::AnalysisReport& report, int most_candidates);

enum class Grade : std::uint8_t { kBest, kGood, kInaccuracy, kMistake, kBlunder };
std::string_view grade_name(Grade grade);

struct Verdict {
  int number = 0;  // Of the move, from 1.
  go::Game::Play played{};
  Grade grade = Grade::kBest;
  float points_lost = 0;  // Never negative, and 0 for the engine's own choice.
  float win_rate_lost = 0;
  Candidate better;
  std::vector<int> repeats;  // From Review::mistakes: cheaper moves that miss the same point.
};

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
  Review(go::Game game, const backend::Model& model, const ReviewSettings& settings);

  const go::Game& game() const { return game_; }
  go::BoardSize size() const { return game_.position().size(); }
  const std::string& net_name() const { return net_name_; }
  // Without a score, leads are 0 and moves are judged by the win rate.
  bool has_score() const { return has_score_; }
  // How far to trust the result, in sentences.
  const std::vector<std::string>& caveats() const { return caveats_; }

  // Turn n is the position after n moves, in which move n + 1 was played.
  int move_count() const { return static_cast<int>(move_steps_.size()); }
  go::Game::Play move(int number) const;
  // Quick for turns in rising order.
  go::Position position(int turn) const;
  // Empty until it has been searched.
  const std::optional<PositionReview>& at(int turn) const { return turns_[turn]; }
  void set(int turn, PositionReview found) { turns_[turn] = std::move(found); }

  // Those of a searched turn, with figures that agree with the verdict. The first is the better
  // move, and the game's move has the next turn's figures.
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
  bool is_answered(int number) const;
  Candidate rival(int turn, std::size_t index) const;
  std::size_t better_index(int turn) const;
  float cost(const Verdict& verdict) const;

  go::Game game_;
  mutable go::Game walked_;  // The steps up to the position that was last asked for.
  std::size_t listed_;
  std::string net_name_;
  bool has_score_;
  std::vector<std::string> caveats_;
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
std::string annotated_sgf(const Review& review, const go::GameFile& file);
std::string review_html(const Review& review, const go::GameFile& file);

// These find the list of mistakes in a stored review without parsing all of it: as JSON in a text
// of review_json, and one a line in a text of annotated_sgf.
std::string_view mistakes_in_json(std::string_view json);
std::string_view mistakes_in_sgf(std::string_view sgf);

}  // namespace kiai::review
