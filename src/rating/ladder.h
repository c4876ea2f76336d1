// A run's ratings, kept in its index. It says which match is due and takes in the result; a local
// run plays that match itself (train/players/rater.h), and a hosted one has workers play it
// (hosting/coordinator/match_scheduler.h).
#pragma once

#include <span>

#include "rating/ladder_schedule.h"

namespace kiai::rating {

class RatingLadder {
 public:
  explicit RatingLadder(const data::RunIndex& index) : index_(index) {}

  // If no net is rated yet, that one becomes the anchor of the scale.
  void start_from(std::int64_t net_number, data::Rating known) const;

  // `references` need only their names and hashes. `champion` plays the run's games.
  std::optional<LadderMatch> next(const LadderPlan& plan,
                                  std::span<const data::ReferenceEntry> references,
                                  std::int64_t champion) const;

  // Stores the matches, and works every rating out again.
  void record(std::span<const data::RatingMatch> matches) const;

  // A sentence for each reference that has been played: how the run compares with it.
  std::vector<std::string> comparisons() const;
  // A few words on the nearest reference in the pool, as in "-230 against builtin:9x9"; or none.
  std::string brief_comparison() const;

 private:
  const data::RunIndex& index_;
};

}  // namespace kiai::rating
