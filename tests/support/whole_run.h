#pragma once

#include <gtest/gtest.h>

#include "data/games/chunk.h"
#include "net/formats/net_file.h"
#include "support/program.h"
#include "train/checkpoint/checkpoint.h"

namespace kiai::test {

// Zeros while the run has no index yet.
inline data::RunTotals totals_of(const Path& directory) {
  try {
    return data::RunIndex(directory, /*create=*/false).totals();
  } catch (const Error&) {
    return {};
  }
}

// Expects every game since the first, every net and the checkpoint to be there and to open.
inline void expect_whole(const Path& directory) {
  const data::RunIndex index(directory, /*create=*/false);
  std::int64_t games = 0;
  std::int64_t rows = 0;
  for (const data::ChunkEntry& entry : index.chunks()) {
    const data::Chunk chunk = data::decode_chunk(content_of(directory / entry.file()));
    EXPECT_EQ(chunk.first_game, games);
    games += std::ssize(chunk.games);
    rows += chunk.row_count();
  }
  EXPECT_EQ(index.totals().games, games);
  EXPECT_EQ(index.totals().rows, rows);

  EXPECT_EQ(std::ssize(index.nets()), index.totals().nets);
  for (const data::NetEntry& net : index.nets()) {
    EXPECT_EQ(to_hex(sha256(content_of(directory / net.file()))), net.sha256);
  }
  const train::RunState run = train::read_checkpoint(directory / "checkpoint.safetensors").run;
  EXPECT_GE(run.steps, index.totals().steps);
  EXPECT_LE(run.games, games);
  EXPECT_NO_THROW(net::read_net(directory / "latest.safetensors"));
}

}  // namespace kiai::test
