// The games that take turns at one place in a device's queue. A batch holds one board size, so a
// lane has a batch and games for each, and runs whichever is furthest behind its share of games.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "selfplay/game.h"

namespace kiai::selfplay {

class Lane {
 public:
  // `venues` are in the order of params.sizes(). Each gets `games` games, and a batch like `shape`.
  Lane(backend::Backend& backend, const SelfPlayParams& params, std::span<const Venue> venues,
       backend::BatchShape shape, int games, std::uint64_t seed);

  // Collects a batch and submits it anew. Returns the number of positions collected.
  int cycle(const SelfPlayer& player, std::vector<data::GameRecord>& finished);

 private:
  struct Group {
    double share = 0;
    std::unique_ptr<backend::Batch> batch;
    std::vector<SelfPlayGame> games;
    std::size_t next_first = 0;
    double progress = 0;  // Of all its games.
  };

  std::vector<Group> groups_;
};

}  // namespace kiai::selfplay
