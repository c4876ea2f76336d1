// What a run's stored games show. One thread at a time.
#pragma once

#include <map>
#include <span>

#include "data/chunk.h"
#include "data/run_index.h"
#include "server/json.h"

namespace kiai {

std::string sgf_collection_of(std::span<const GameRecord> games);

class RunGames {
 public:
  explicit RunGames(Path directory) : directory_(std::move(directory)) {}

  // Game length and wins by colour along the run, from a sample that changes little as the run
  // grows, so that few chunks are ever read.
  WebJson trend(const RunIndex& index);

  // Newest first.
  WebJson recent(const RunIndex& index) const;

 private:
  struct Tally {
    std::int64_t games = 0;
    std::int64_t moves = 0;
    std::int64_t black_wins = 0;
    std::int64_t white_wins = 0;
  };

  Tally tally_of(const ChunkEntry& entry) const;

  Path directory_;
  std::map<std::string, Tally> tallies_;  // By the chunk's hash.
};

}  // namespace kiai
