#include "selfplay/lane.h"

#include <algorithm>

namespace kiai::selfplay {

Lane::Lane(backend::Backend& backend, const SelfPlayParams& params, std::span<const Venue> venues,
           backend::BatchShape shape, int games, std::uint64_t seed) {
  const std::vector<BoardShare> boards = params.mix.with(params.size);
  std::uint64_t stream = 0;
  for (std::size_t i = 0; i < venues.size(); ++i) {
    if (boards[i].share == 0) continue;
    Group& group = groups_.emplace_back();
    shape.size = venues[i].size;
    group.share = boards[i].share;
    group.batch = backend.make_batch(shape);
    group.games.reserve(games);
    for (int game = 0; game < games; ++game) {
      group.games.emplace_back(params, venues[i], derive_seed(seed, stream++));
    }
  }
}

int Lane::cycle(const SelfPlayer& player, std::vector<data::GameRecord>& finished) {
  Group& group = *std::ranges::min_element(
      groups_, {}, [](const Group& each) { return each.progress / each.share; });
  backend::Batch& batch = *group.batch;
  batch.wait();
  const int evaluated = batch.size();
  batch.clear();
  group.progress = 0;
  // The first game that finds no room goes first next time.
  const std::size_t first = group.next_first;
  for (std::size_t i = 0; i < group.games.size(); ++i) {
    const std::size_t game = (first + i) % group.games.size();
    if (batch.room() > 0) group.next_first = game + 1;
    group.games[game].advance(batch, player, finished);
    group.progress += group.games[game].progress();
  }
  batch.submit(player.net);
  return evaluated;
}

}  // namespace kiai::selfplay
