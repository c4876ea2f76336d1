// Plays a local run's rating and gating matches, on a thread of its own.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/threads/thread_group.h"
#include "rating/ladder.h"
#include "train/checkpoint/checkpoint.h"
#include "train/players/players.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

class Rater {
 public:
  struct Standing {
    data::Rating rating;        // Of the newest rated net.
    std::string comparison;     // With a reference, if one is near.
    std::int64_t champion = 0;  // The last net to pass a gate.
  };

  // Destroying it abandons the match in progress.
  Rater(const Path& directory, backend::Backend& backend, const Recipe& recipe,
        const RunState& start, std::int64_t champion, NetLoader load = load_op_list);

  // Call it whenever a net has been committed.
  void wake(const RunState& run, double progress);
  // Waits until the newest net is rated, unless the user interrupts.
  void finish();

  // Throws if a match has failed.
  Standing standing() const;

 private:
  void work(const std::stop_token& stop);
  // False if none was due, or it was abandoned.
  bool play_next(const std::stop_token& stop);
  match::GameTally play(const rating::LadderMatch& match, const std::array<backend::Model, 2>& nets,
                        const rating::LadderPlan& plan, const std::function<bool()>& goes_on) const;
  std::optional<backend::Model> model_of(const rating::LadderMatch::Side& side) const;
  void update_standing(std::int64_t champion);

  backend::Backend& backend_;
  const NetLoader load_;
  const Recipe& recipe_;
  const data::RunIndex index_;
  const rating::RatingLadder ladder_{index_};
  bool has_warned_ = false;

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any woken_;
  rating::LadderPlan plan_;
  bool has_new_net_ = false;
  bool is_finishing_ = false;
  Standing standing_;
  ThreadGroup thread_;
};

}  // namespace kiai::train
