#include "data/run/run_index.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai::data {
namespace {

constexpr std::int64_t kIndexVersion = 3;

Error no_run(const Path& directory) {
  return Error(fmt::format("{} holds no run yet; start or resume one with: kiai train {}",
                           directory.string(), shell_quote(directory.string())));
}

Path index_path(const Path& directory, bool create) {
  Path path = directory / RunIndex::kFileName;
  if (!create && !std::filesystem::exists(path)) throw no_run(directory);
  return path;
}

const char* name_of(RunIndex::Mark mark) {
  return mark == RunIndex::Mark::kPurges ? "purges" : "restored_net";
}

std::optional<NetEntry> only(std::vector<NetEntry> nets) {
  return nets.empty() ? std::nullopt : std::optional(std::move(nets.front()));
}

}  // namespace

Path ChunkEntry::file() const { return Path("chunks") / fmt::format("{:012}.zst", first_game); }

Path NetEntry::file() const {
  return Path("nets") / fmt::format("{:06}-{}.safetensors", number, sha256.substr(0, 12));
}

RunIndex::RunIndex(const Path& directory, bool create)
    : directory_(directory), database_(index_path(directory, create), create) {
  const std::int64_t version = database_.integer("PRAGMA user_version");
  if (version > kIndexVersion) {
    throw Error(
        fmt::format("the run in {} has format version {}, and this kiai reads up to {}; "
                    "upgrade kiai",
                    directory.string(), version, kIndexVersion));
  }
  if (version == 0 && !create) throw no_run(directory);
  if (version == 1) {
    throw Error(fmt::format(
        "the index of the run in {} has format version 1, which no release of kiai wrote; move "
        "{} away, and kiai train will rebuild it",
        directory.string(), kFileName));
  }
  has_matches_ = create || version >= 3;
  if (!create) return;
  database_.run("PRAGMA journal_mode = WAL");
  database_.run("PRAGMA synchronous = FULL");
  // Keeps the log, which counts against the disk limit, near 256 KB.
  database_.run("PRAGMA wal_autocheckpoint = 64");
  if (version < kIndexVersion) database_.transaction([&] { upgrade(); });
}

void RunIndex::upgrade() const {
  const std::int64_t version = database_.integer("PRAGMA user_version");
  if (version == 0) create_tables();
  if (version < 3) add_rating_tables();
  database_.run(fmt::format("PRAGMA user_version = {}", kIndexVersion).c_str());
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
  database_.run("CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER)");
  database_.run("INSERT INTO marks VALUES ('chunk_bytes', 0)");
  database_.run(
      "CREATE TRIGGER chunk_added AFTER INSERT ON chunks BEGIN "
      "UPDATE marks SET value = value + new.bytes WHERE name = 'chunk_bytes'; END");
  database_.run(
      "CREATE TRIGGER chunk_removed AFTER DELETE ON chunks BEGIN "
      "UPDATE marks SET value = value - old.bytes WHERE name = 'chunk_bytes'; END");
  database_.run("CREATE INDEX nets_by_hash ON nets (sha256)");
  database_.run("CREATE INDEX rated_nets ON nets (number) WHERE elo IS NOT NULL");
}

RunTotals RunIndex::totals() const {
  RunTotals totals;
  database_.run("SELECT games, rows, steps, nets FROM totals", {}, [&](const Database::Row& row) {
    totals = {row.integer(0), row.integer(1), row.integer(2), row.integer(3)};
  });
  return totals;
}

std::vector<ChunkEntry> RunIndex::select_chunks(
    const char* clause, std::initializer_list<Database::Value> values) const {
  const std::string sql = fmt::format(
      "SELECT first_game, games, first_row, rows, bytes, sha256 FROM chunks {}", clause);
  std::vector<ChunkEntry> chunks;
  database_.run(sql.c_str(), values, [&](const Database::Row& row) {
    chunks.push_back({row.integer(0), row.integer(1), row.integer(2), row.integer(3),
                      row.integer(4), row.text(5)});
  });
  return chunks;
}

std::vector<NetEntry> RunIndex::select_nets(const char* clause,
                                            std::initializer_list<Database::Value> values) const {
  const std::string sql = fmt::format(
      "SELECT number, games, rows, steps, seconds, bytes, sha256, elo IS NOT NULL, elo, elo_error "
      "FROM nets {}",
      clause);
  std::vector<NetEntry> nets;
  database_.run(sql.c_str(), values, [&](const Database::Row& row) {
    nets.push_back({row.integer(0), row.integer(1), row.integer(2), row.integer(3), row.real(4),
                    row.integer(5), row.text(6)});
    if (row.integer(7) != 0) nets.back().rating = Rating{row.real(8), row.real(9)};
  });
  return nets;
}

std::vector<ChunkEntry> RunIndex::chunks() const { return select_chunks("ORDER BY first_game"); }

std::vector<NetEntry> RunIndex::nets() const { return select_nets("ORDER BY number"); }

std::vector<ChunkEntry> RunIndex::chunks_from(std::int64_t game, std::int64_t most) const {
  return select_chunks(
      "WHERE first_game >= (SELECT ifnull(max(first_game), 0) FROM chunks WHERE first_game <= ?1) "
      "AND first_game + games > ?1 ORDER BY first_game LIMIT ?2",
      {game, most});
}

std::vector<ChunkEntry> RunIndex::newest_chunks(std::int64_t most) const {
  std::vector<ChunkEntry> chunks = select_chunks("ORDER BY first_game DESC LIMIT ?", {most});
  std::ranges::reverse(chunks);
  return chunks;
}

std::optional<NetEntry> RunIndex::net(std::int64_t number) const {
  return only(select_nets("WHERE number = ?", {number}));
}

std::optional<NetEntry> RunIndex::net_with_hash(const std::string& sha256) const {
  return only(select_nets("WHERE sha256 = ?", {sha256}));
}

std::optional<NetEntry> RunIndex::newest_net() const {
  return only(select_nets("ORDER BY number DESC LIMIT 1"));
}

std::optional<NetEntry> RunIndex::newest_rated_net() const {
  return only(select_nets("WHERE elo IS NOT NULL ORDER BY number DESC LIMIT 1"));
}

bool RunIndex::has_file(const NetEntry& net) const {
  return std::filesystem::exists(directory_ / net.file());
}

std::int64_t RunIndex::stored_bytes() const {
  return database_.integer("SELECT total(bytes) FROM nets") +
         database_.integer("SELECT value FROM marks WHERE name = 'chunk_bytes'");
}

std::int64_t RunIndex::mark(Mark mark) const {
  return database_.integer("SELECT value FROM marks WHERE name = ?", {name_of(mark)});
}

void RunIndex::set_mark(Mark mark, std::int64_t value) const {
  database_.run("REPLACE INTO marks VALUES (?, ?)", {name_of(mark), value});
}

void RunIndex::raise_totals(const RunTotals& totals) const {
  database_.run(
      "UPDATE totals SET games = max(games, ?), rows = max(rows, ?), steps = max(steps, ?), "
      "nets = max(nets, ?)",
      {totals.games, totals.rows, totals.steps, totals.nets});
}

void RunIndex::add(const ChunkEntry& chunk) const {
  database_.transaction([&] {
    remove(chunk);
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

void RunIndex::recount() const {
  database_.run(
      "UPDATE totals SET "
      "games = max(games, (SELECT ifnull(max(first_game + games), 0) FROM chunks)), "
      "rows = max(rows, (SELECT ifnull(max(first_row + rows), 0) FROM chunks)), "
      "steps = (SELECT ifnull(max(steps), 0) FROM nets), "
      "nets = max(nets, (SELECT ifnull(max(number) + 1, 0) FROM nets))");
  database_.run(
      "UPDATE marks SET value = (SELECT total(bytes) FROM chunks) WHERE name = 'chunk_bytes'");
}

void RunIndex::remove(const ChunkEntry& chunk) const {
  database_.run("DELETE FROM chunks WHERE first_game = ?", {chunk.first_game});
}

void RunIndex::remove(const NetEntry& net) const {
  database_.transaction([&] {
    database_.run("DELETE FROM nets WHERE number = ?", {net.number});
    database_.run("DELETE FROM matches WHERE ? IN (net, opponent)", {net.number});
  });
}

void RunIndex::set_rating(std::int64_t net_number, Rating rating) const {
  database_.run("UPDATE nets SET elo = ?, elo_error = ? WHERE number = ?",
                {rating.elo, rating.error, net_number});
}

}  // namespace kiai::data
