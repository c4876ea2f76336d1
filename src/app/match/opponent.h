// kiai's thinking about one move. At full strength it thinks in short steps, which share one tree,
// so that the app can answer calls in between.
#pragma once

#include "app/nets.h"
#include "engine/session/session.h"

namespace kiai::app {

class Opponent {
 public:
  struct Choice {
    go::Move move = go::kPass;
    bool is_hopeless = false;
  };

  // It moves for the player whose turn it is. Throws if the net cannot play there or at that level.
  Opponent(Engine engine, go::Game game, const std::string& level, const search::Clock& clock);

  // Takes one step. Nothing if it wants another.
  std::optional<Choice> think();
  double seconds() const { return seconds_; }

 private:
  const Engine engine_;
  engine::Session session_;
  double budget_;
  double seconds_ = 0;
};

}  // namespace kiai::app
