// Judges single moves as they are tried, in teaching games and drills, as a review's second look
// would.
#pragma once

#include <list>

#include "app/nets.h"
#include "library/game/saved_game.h"
#include "review/look.h"

namespace kiai::app {

class Coach {
 public:
  // The search of that node, with `move` as its only played move. Null until it has ended, so ask
  // again. Throws if the search failed.
  const review::PositionReview* judge(const library::SavedGame& game, int node, go::Move move,
                                      const Engine& engine);

  bool work(Seconds patience);

 private:
  struct Question {
    std::string key;
    Engine engine;  // Only while it is searched.
    std::optional<review::Look> look;
    std::optional<review::PositionReview> found;
    std::string failure;
  };

  std::list<Question> questions_;  // The newest first.
};

}  // namespace kiai::app
