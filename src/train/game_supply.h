// The threads that feed the trainer:
//
//   self-play --games--> recorder (commits a chunk, expands it) --intake--> trainer
//
// Both queues are short, so self-play waits when the trainer falls behind.
#pragma once

#include "play/recorder.h"
#include "play/selfplay.h"
#include "train/intake.h"
#include "train/recipe.h"

namespace kiai {

class GameSupply {
 public:
  GameSupply(RunDirectory& directory, Backend& backend, const Recipe& recipe, SelfPlayer player);
  ~GameSupply() { intake_.close(); }

  SelfPlay& selfplay() { return selfplay_; }

  // Empty after `timeout`. Throws if a thread has failed.
  std::optional<Intake> next(Seconds timeout);

  // Ends self-play and commits every finished game. A later run trains on them.
  void stop();

 private:
  Channel<Intake> intake_{1};
  Channel<GameRecord> games_;
  Recorder recorder_;
  SelfPlay selfplay_;
};

}  // namespace kiai
