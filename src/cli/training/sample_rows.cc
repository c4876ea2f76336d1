#include "cli/training/sample_rows.h"

#include "net/model/lowering.h"
#include "selfplay/selfplay.h"

namespace kiai::cli {

data::Rows sample_rows(backend::Backend& backend, go::BoardSize size, std::int64_t count,
                       std::shared_ptr<const net::Codec> codec) {
  Channel<data::GameRecord> games(16);
  const selfplay::SelfPlay selfplay(
      backend, {.size = size}, {},
      {.net = backend.load(net::random_net({1, 16}, 1)), .simulations = 2}, 1, games);
  data::Rows rows{size, std::move(codec)};
  while (rows.count() < count) {
    selfplay.check();
    if (const auto game = games.pop_within(Seconds(1))) rows.append(*game);
  }
  rows.grids.resize(count * data::Rows::grid_bytes(size));
  rows.scalars.resize(count * data::Rows::kScalars);
  return rows;
}

}  // namespace kiai::cli
