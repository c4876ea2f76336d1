// What a run's stored games show. One thread at a time.
#pragma once

#include <map>
#include <span>

#include "data/games/chunk.h"
#include "data/run/run_index.h"
#include "web_api/json.h"

namespace kiai::web_api {

std::string sgf_collection_of(std::span<const data::GameRecord> games);

class RunGames {
 public:
  explicit RunGames(Path directory) : directory_(std::move(directory)) {}

  // Game length and wins by colour along the run, from a sample that changes little as the run
  // grows, so that few chunks are ever read.
  WebJson trend(const data::RunIndex& index);

  // Newest first.
  WebJson recent(const data::RunIndex& index) const;

 private:
  struct Tally {
    std::int64_t games = 0;
    std::int64_t moves = 0;
    std::int64_t black_wins = 0;
    std::int64_t white_wins = 0;
  };

  Tally tally_of(const data::ChunkEntry& entry) const;

  Path directory_;
  std::map<std::string, Tally> tallies_;  // By the chunk's hash.
};

}  // namespace kiai::web_api
