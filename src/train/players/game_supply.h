// The threads that feed the trainer:
//
//   self-play and any teacher --games--> recorder (commits a chunk, expands it) --rows--> trainer
//
// Both queues are short, so self-play waits when the trainer falls behind.
#pragma once

#include "selfplay/recorder.h"
#include "selfplay/selfplay.h"
#include "train/loop/game_rows.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

class GameSupply {
 public:
  GameSupply(data::RunDirectory& directory, backend::Backend& backend, const Recipe& recipe,
             selfplay::SelfPlayer player, selfplay::Teacher* teacher);
  ~GameSupply() { game_rows_.close(); }

  selfplay::SelfPlay& selfplay() { return selfplay_; }

  // Empty after `timeout`. Throws if a thread has failed.
  std::optional<GameRows> next(Seconds timeout);

  // Ends self-play and commits every finished game that does not wait for a teacher. A later run
  // trains on them.
  void stop();

 private:
  Channel<GameRows> game_rows_{1};
  Channel<data::GameRecord> games_;
  selfplay::Recorder recorder_;
  selfplay::SelfPlay selfplay_;
};

}  // namespace kiai::train
