#include "selfplay/recorder.h"

#include <utility>

namespace kiai::selfplay {

Recorder::Recorder(data::RunDirectory& directory, Channel<data::GameRecord>& games,
                   std::int64_t chunk_rows, std::string settings,
                   std::function<void(const data::Chunk&)> on_commit)
    : directory_(directory), games_(games) {
  for (const char* name : data::RunDirectory::kJournalNames) {
    free_.push(&journals_.emplace_back(directory.folder(), name));
  }
  const data::RunTotals before = directory.totals();
  const data::Chunk heading{before.games, before.rows, std::move(settings)};
  try {
    start([this, on_commit = std::move(on_commit)] { commit(on_commit); });
    start([this, heading, chunk_rows] { receive(heading, chunk_rows); });
  } catch (...) {
    close_channels();
    throw;
  }
}

Recorder::~Recorder() { games_.close(); }

void Recorder::start(std::function<void()> work) {
  threads_.start([this, work = std::move(work)](const std::stop_token& /*stop*/) {
    try {
      work();
    } catch (...) {
      close_channels();  // Or self-play and the other thread would wait for ever.
      throw;
    }
  });
}

void Recorder::close_channels() {
  games_.close();
  free_.close();
  full_.close();
}

void Recorder::receive(data::Chunk heading, std::int64_t chunk_rows) {
  while (const std::optional<data::ChunkJournal*> journal = free_.pop()) {
    data::Chunk chunk = heading;
    try {
      fill(chunk, **journal, chunk_rows);
    } catch (const Error&) {
      // A chunk is smaller than its journal, so it may still fit, with the game that did not.
      full_.push({std::move(chunk), *journal});
      throw;
    }
    if (chunk.games.empty()) break;
    heading.first_game += std::ssize(chunk.games);
    heading.first_row += chunk.row_count();
    full_.push({std::move(chunk), *journal});
  }
  full_.close();
}

void Recorder::fill(data::Chunk& chunk, data::ChunkJournal& journal, std::int64_t rows) {
  while (rows > 0 && !journal.is_full()) {
    std::optional<data::GameRecord> game = games_.pop();
    if (!game) return;
    rows -= game->round_share();
    chunk.games.push_back(std::move(*game));
    journal.add_last_game(chunk);
  }
}

void Recorder::commit(const std::function<void(const data::Chunk&)>& on_commit) {
  while (std::optional<FullChunk> full = full_.pop()) {
    const data::Chunk chunk =
        directory_.commit_games(std::move(full->chunk.games), full->chunk.settings);
    full->journal->clear();
    on_commit(chunk);
    free_.push(full->journal);
  }
}

}  // namespace kiai::selfplay
