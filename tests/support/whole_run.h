#pragma once

#include <gtest/gtest.h>

#include "data/chunk.h"
#include "net/net_file.h"
#include "support/program.h"
#include "train/checkpoint.h"

namespace kiai::test {

// Zeros while the run has no index yet.
inline RunTotals totals_of(const Path& directory) {
  try {
    return RunIndex(directory, /*create=*/false).totals();
  } catch (const Error&) {
    return {};
  }
}

// Expects every game since the first, every net and the checkpoint to be there and to open.
inline void expect_whole(const Path& directory) {
  const RunIndex index(directory, /*create=*/false);
  std::int64_t games = 0;
  std::int64_t rows = 0;
  for (const ChunkEntry& entry : index.chunks()) {
    const Chunk chunk = decode_chunk(content_of(directory / entry.file()));
    EXPECT_EQ(chunk.first_game, games);
    games += std::ssize(chunk.games);
    rows += chunk.row_count();
  }
  EXPECT_EQ(index.totals().games, games);
  EXPECT_EQ(index.totals().rows, rows);

  EXPECT_EQ(std::ssize(index.nets()), index.totals().nets);
  for (const NetEntry& net : index.nets()) {
    EXPECT_EQ(to_hex(sha256(content_of(directory / net.file()))), net.sha256);
  }
  const RunState run = read_checkpoint(directory / "checkpoint.safetensors").run;
  EXPECT_GE(run.steps, index.totals().steps);
  EXPECT_LE(run.games, games);
  EXPECT_NO_THROW(read_net(directory / "latest.safetensors"));
}

}  // namespace kiai::test
