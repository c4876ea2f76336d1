#include "data/run_index.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace kiai {
namespace {

constexpr std::int64_t kIndexVersion = 1;

Error no_run(const Path& directory) {
  return Error(fmt::format("{} holds no run yet; start or resume one with: kiai train {}",
                           directory.string(), shell_quote(directory.string())));
}

Path index_path(const Path& directory, bool create) {
  Path path = directory / RunIndex::kFileName;
  if (!create && !std::filesystem::exists(path)) throw no_run(directory);
  return path;
}

}  // namespace

Path ChunkEntry::file() const { return Path("chunks") / fmt::format("{:012}.zst", first_game); }

Path NetEntry::file() const {
  return Path("nets") / fmt::format("{:06}-{}.safetensors", number, sha256.substr(0, 12));
}

RunIndex::RunIndex(const Path& directory, bool create)
    : database_(index_path(directory, create), create) {
  const std::int64_t version = database_.integer("PRAGMA user_version");
  if (version > kIndexVersion) {
    throw Error(
        fmt::format("the run in {} has format version {}, and this kiai reads up to {}; "
                    "upgrade kiai",
                    directory.string(), version, kIndexVersion));
  }
  if (version == 0 && !create) throw no_run(directory);
  if (!create) return;
  database_.run("PRAGMA journal_mode = WAL");
  database_.run("PRAGMA synchronous = FULL");
  // Keeps the log, which counts against the disk limit, near 256 KB.
  database_.run("PRAGMA wal_autocheckpoint = 64");
  if (version == 0) database_.transaction([&] { create_tables(); });
}

void RunIndex::create_tables() const {
  database_.run("CREATE TABLE totals (games INTEGER, rows INTEGER, steps INTEGER, nets INTEGER)");
  database_.run("INSERT INTO totals VALUES (0, 0, 0, 0)");
  database_.run(
      "CREATE TABLE chunks (first_game INTEGER PRIMARY KEY, games INTEGER, first_row INTEGER, "
      "rows INTEGER, bytes INTEGER, sha256 TEXT)");
  database_.run(
      "CREATE TABLE nets (number INTEGER PRIMARY KEY, games INTEGER, rows INTEGER, steps INTEGER, "
      "seconds REAL, bytes INTEGER, sha256 TEXT, elo REAL, elo_error REAL)");
  database_.run(fmt::format("PRAGMA user_version = {}", kIndexVersion).c_str());
}

RunTotals RunIndex::totals() const {
  RunTotals totals;
  database_.run("SELECT games, rows, steps, nets FROM totals", {}, [&](const Database::Row& row) {
    totals = {row.integer(0), row.integer(1), row.integer(2), row.integer(3)};
  });
  return totals;
}

std::vector<ChunkEntry> RunIndex::chunks() const {
  std::vector<ChunkEntry> chunks;
  database_.run(
      "SELECT first_game, games, first_row, rows, bytes, sha256 FROM chunks ORDER BY first_game",
      {}, [&](const Database::Row& row) {
        chunks.push_back({row.integer(0), row.integer(1), row.integer(2), row.integer(3),
                          row.integer(4), row.text(5)});
      });
  return chunks;
}

std::vector<NetEntry> RunIndex::nets() const {
  std::vector<NetEntry> nets;
  database_.run(
      "SELECT number, games, rows, steps, seconds, bytes, sha256, elo IS NOT NULL, elo, elo_error "
      "FROM nets ORDER BY number",
      {}, [&](const Database::Row& row) {
        nets.push_back({row.integer(0), row.integer(1), row.integer(2), row.integer(3), row.real(4),
                        row.integer(5), row.text(6)});
        if (row.integer(7) != 0) nets.back().rating = Rating{row.real(8), row.real(9)};
      });
  return nets;
}

std::int64_t RunIndex::stored_bytes() const {
  return database_.integer(
      "SELECT (SELECT total(bytes) FROM chunks) + (SELECT total(bytes) FROM nets)");
}

void RunIndex::raise_totals(const RunTotals& totals) const {
  database_.run(
      "UPDATE totals SET games = max(games, ?), rows = max(rows, ?), steps = max(steps, ?), "
      "nets = max(nets, ?)",
      {totals.games, totals.rows, totals.steps, totals.nets});
}

void RunIndex::add(const ChunkEntry& chunk) const {
  database_.transaction([&] {
    database_.run(
        "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)",
        {chunk.first_game, chunk.games, chunk.first_row, chunk.rows, chunk.bytes, chunk.sha256});
    raise_totals({.games = chunk.first_game + chunk.games, .rows = chunk.first_row + chunk.rows});
  });
}

void RunIndex::add(const NetEntry& net) const {
  database_.transaction([&] {
    database_.run(
        "INSERT INTO nets VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT (number) "
        "DO UPDATE SET bytes = excluded.bytes, sha256 = excluded.sha256",
        {net.number, net.games, net.rows, net.steps, net.seconds, net.bytes, net.sha256});
    raise_totals({net.games, net.rows, net.steps, net.number + 1});
  });
}

void RunIndex::remove(const ChunkEntry& chunk) const {
  database_.run("DELETE FROM chunks WHERE first_game = ?", {chunk.first_game});
}

void RunIndex::remove(const NetEntry& net) const {
  database_.run("DELETE FROM nets WHERE number = ?", {net.number});
}

void RunIndex::set_rating(std::int64_t net_number, Rating rating) const {
  database_.run("UPDATE nets SET elo = ?, elo_error = ? WHERE number = ?",
                {rating.elo, rating.error, net_number});
}

}  // namespace kiai
