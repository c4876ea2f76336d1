// The loop in which one thread runs many games: each game adds its leaves to a batch, the batches
// run, and each game reads its results and adds more. There is one batch for each net.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "backend/model.h"

namespace kiai::play {

class BatchLoop {
 public:
  // The batch lives as long as the loop. See BatchShape for the arguments.
  backend::Batch& add_batch(const backend::Model& model, go::BoardSize size, int capacity,
                            int concurrency = 1);
  // All batches run `net` from now on.
  void set_net(const backend::NetHandle& net);

  // Plays until no game is under way, and returns true; or false as soon as `goes_on` says no.
  // `advance(game)` takes one game as far as it gets without a net, and says whether it goes on.
  template <class Games, class Advance>
  bool run(Games& games, Advance advance, const std::function<bool()>& goes_on = {}) {
    while (!goes_on || goes_on()) {
      if (!fill_and_submit(games, advance)) return true;
      collect();
    }
    return false;
  }

  // The two halves of a round, for a thread that has other work while the batches run. The first
  // returns whether any game goes on.
  template <class Games, class Advance>
  bool fill_and_submit(Games& games, Advance advance) {
    bool goes_on = false;
    const std::size_t first = next_first_;
    for (std::size_t i = 0; i < games.size(); ++i) {
      const std::size_t game = (first + i) % games.size();
      // The first game that finds no room goes first next time.
      if (has_room()) next_first_ = game + 1;
      if (advance(games[game])) goes_on = true;
    }
    submit();
    return goes_on;
  }
  // Waits for the batches and empties them, which leaves their outputs readable. Returns the number
  // of positions that they held.
  int collect();

 private:
  struct NetBatch {
    backend::NetHandle net;
    std::unique_ptr<backend::Batch> batch;
  };

  bool has_room() const {
    return std::ranges::all_of(batches_, [](const NetBatch& it) { return it.batch->room() > 0; });
  }
  void submit();

  std::vector<NetBatch> batches_;
  std::size_t next_first_ = 0;
};

}  // namespace kiai::play
