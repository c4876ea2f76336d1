// Studies one position and the moves that were played in it, in rounds of rising depth. A round
// makes the searches of a review's second look. One thread drives it.
#pragma once

#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "review/review.h"

namespace kiai::review {

class Look {
 public:
  // `pool` outlives it, and `played` are on empty points. Throws if the net cannot play there.
  Look(search::AnalysisPool& pool, go::Position position, std::vector<go::Move> played);

  // Starts a round with this many visits for each search.
  void start(std::int64_t visits);
  bool is_running() const { return is_running_; }
  // Of the last round that was started.
  std::int64_t visits() const { return visits_; }

  // The round's result, if it ends within about `patience`. Throws if the back end failed.
  std::optional<PositionReview> advance(Seconds patience);

 private:
  void take_in();
  std::optional<go::Move> next_move() const;

  const go::Position position_;
  const std::vector<go::Move> played_;
  const bool has_score_;
  search::AnalysisSettings search_;
  search::Analysis of_position_;  // Its tree grows from round to round.
  search::Analysis of_move_;
  std::int64_t visits_ = 0;
  bool is_running_ = false;
  std::optional<go::Move> move_;  // The one that `of_move_` is searching.
  PositionReview found_;
};

}  // namespace kiai::review
