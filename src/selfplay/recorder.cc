#include "selfplay/recorder.h"

#include <utility>

namespace kiai::selfplay {
namespace {

// Fewer only if the channel closes.
std::vector<data::GameRecord> collect(Channel<data::GameRecord>& games, std::int64_t rows) {
  std::vector<data::GameRecord> collected;
  while (rows > 0) {
    std::optional<data::GameRecord> game = games.pop();
    if (!game) break;
    // A game that ends within its opening has no rows, and must not stall the chunk for ever.
    rows -= std::max(game->row_count(), 1);
    collected.push_back(std::move(*game));
  }
  return collected;
}

}  // namespace

Recorder::Recorder(data::RunDirectory& directory, Channel<data::GameRecord>& games,
                   std::int64_t chunk_rows, std::string settings,
                   std::function<void(const data::Chunk&)> on_commit)
    : games_(games) {
  thread_.start([&directory, &games, chunk_rows, settings = std::move(settings),
                 on_commit = std::move(on_commit)](const std::stop_token& /*stop*/) {
    try {
      for (auto batch = collect(games, chunk_rows); !batch.empty();
           batch = collect(games, chunk_rows)) {
        on_commit(directory.commit_games(std::move(batch), settings));
      }
    } catch (...) {
      games.close();  // Or self-play would wait for room for ever.
      throw;
    }
  });
}

Recorder::~Recorder() { games_.close(); }

}  // namespace kiai::selfplay
