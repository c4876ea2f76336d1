#include "cli/training/sample_rows.h"

#include "net/model/lowering.h"
#include "selfplay/selfplay.h"

namespace kiai::cli {

data::Rows sample_rows(backend::Backend& backend, go::BoardSize size, std::int64_t count,
                       data::RowLayout layout) {
  Channel<data::GameRecord> games(16);
  const selfplay::SelfPlay selfplay(
      backend, {.size = size}, {},
      {.net = backend.load(net::random_net({1, 16}, 1)), .simulations = 2}, 1, games);
  data::Rows rows{size, std::move(layout)};
  while (rows.count() < count) {
    selfplay.check();
    if (const auto game = games.pop_within(Seconds(1))) rows.append(*game);
  }
  rows.resize(count);
  return rows;
}

}  // namespace kiai::cli
