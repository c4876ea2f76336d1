// What a search found in one position, and how a move is judged from that. Win rates, leads and
// ownership are from Black's view, and losses from the mover's.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "go/rules/game.h"
#include "search/analysis/report.h"

namespace kiai::review {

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

// What went wrong in a mistake. Stored games hold these numbers.
enum class Kind : std::uint8_t { kOther, kGroupLeftToDie, kMissedCapture, kSlow, kNeedlessReply };
inline constexpr int kKinds = 5;

// A move that someone chose, with what a whole search of the position after it found.
struct PlayedMove {
  go::Move move = go::kPass;
  Outlook after;
  std::vector<go::Move> reply;  // The best line from there, which the opponent starts.
  Kind kind = Kind::kOther;
};

struct PositionReview {
  std::int64_t visits = 0;
  float win_rate = 0.5F;
  float lead = 0;
  std::vector<Candidate> candidates;  // Best first; never empty.
  std::vector<float> ownership;       // By point, from -1 to 1. Empty for a net without it.
  go::Color to_move = go::Color::kBlack;
  std::vector<PlayedMove> played;

  // Null unless that move is among `played`.
  const PlayedMove* find_played(go::Move move) const;
};

PositionReview position_review_of(const search::AnalysisReport& report, int most_candidates);

// Players pass with dead stones on the board. Told of the pass, a search would count on ending the
// game with those stones alive.
go::Position without_last_pass(go::Position position);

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

  // In points. Without a score, the points that would earn the same grade as the win rate lost.
  float cost(bool has_score) const;
};

// Without a score, leads are 0 and moves are judged by the win rate.
Verdict judge_move(const PositionReview& before, const PlayedMove& played, bool has_score);

// The candidates with figures that agree with the verdict on `next`, the move that follows or
// kNoMove. The first is the better move, and a played move has the figures of its own search.
std::vector<Candidate> shown_candidates(const PositionReview& found, go::Move next, bool has_score);

}  // namespace kiai::review
