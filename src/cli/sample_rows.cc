#include "cli/sample_rows.h"

#include "net/lowering.h"
#include "play/selfplay.h"

namespace kiai {

Rows sample_rows(Backend& backend, BoardSize size, std::int64_t count,
                 std::shared_ptr<const Codec> codec) {
  Channel<GameRecord> games(16);
  const SelfPlay selfplay(backend, {.size = size}, {},
                          {.net = backend.load(random_net({1, 16}, 1)), .simulations = 2}, 1,
                          games);
  Rows rows{size, std::move(codec)};
  while (rows.count() < count) {
    selfplay.check();
    if (const auto game = games.pop_within(Seconds(1))) rows.append(*game);
  }
  rows.grids.resize(count * Rows::grid_bytes(size));
  rows.scalars.resize(count * Rows::kScalars);
  return rows;
}

}  // namespace kiai
