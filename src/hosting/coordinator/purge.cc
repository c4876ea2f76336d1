#include "hosting/coordinator/purge.h"

#include <fmt/format.h>

#include "data/games/chunk_folder.h"
#include "data/replay/row_deck.h"
#include "data/run/run_history.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/protocol/upload.h"

namespace kiai::hosting {
namespace {

// `column` is "worker" or "build", which uploads and jobs both have.
std::int64_t mark_for_purge(const Ledger& ledger, const char* column, const std::string& value) {
  const auto sql = [&](const char* pattern) { return fmt::format(fmt::runtime(pattern), column); };
  const std::int64_t games = ledger.integer(
      sql("SELECT total(games) FROM uploads WHERE {} = ? AND purge = 0").c_str(), {value});
  ledger.run(sql("UPDATE workers SET games = workers.games - gone.games, "
                 "rows = workers.rows - gone.rows FROM (SELECT worker, sum(games) AS games, "
                 "sum(rows) AS rows FROM uploads WHERE {} = ? AND purge = 0 "
                 "GROUP BY worker) AS gone WHERE name = gone.worker")
                 .c_str(),
             {value});
  ledger.run(sql("UPDATE uploads SET purge = 1 WHERE {} = ? AND purge = 0").c_str(), {value});
  ledger.run(sql("UPDATE jobs SET state = 'void' WHERE {} = ? AND match > 0").c_str(), {value});
  ledger.count("purges_ordered", 1);
  return games;
}

std::vector<data::RowRange> games_to_purge(const Ledger& ledger) {
  std::vector<data::RowRange> ranges;
  ledger.run(
      "SELECT first_game, first_game + games FROM uploads WHERE purge = 1 "
      "AND games > 0 ORDER BY first_game",
      {},
      [&](const data::Database::Row& row) { ranges.push_back({row.integer(0), row.integer(1)}); });
  return ranges;
}

// An upload's games all lie in one chunk.
void empty_games(data::RunDirectory& directory, std::span<const data::RowRange> ranges) {
  const std::vector<data::ChunkEntry> chunks = directory.chunks();
  data::ChunkWriter evidence(directory.path() / "purged", "");
  for (const data::ChunkEntry& entry : chunks) {
    const auto first =
        std::ranges::lower_bound(ranges, entry.first_game, {}, &data::RowRange::begin);
    const auto last = std::ranges::lower_bound(ranges, entry.first_game + entry.games, {},
                                               &data::RowRange::begin);
    // The disk limit may take it at any time. If that makes this fail, the purge is repeated.
    const auto is_stored = [&] { return std::filesystem::exists(directory.path() / entry.file()); };
    if (first == last || !is_stored()) continue;
    data::Chunk chunk = directory.read_chunk(entry);
    for (const data::RowRange& range : std::span(first, last)) {
      for (data::GameRecord& game :
           std::span(chunk.games)
               .subspan(range.begin - entry.first_game, range.end - range.begin)) {
        if (!game.turns.empty()) evidence.add(std::exchange(game, {.size = game.size}));
      }
    }
    evidence.flush();
    if (is_stored()) directory.replace_chunk(entry, chunk);
  }
}

}  // namespace

std::int64_t order_purge_of_worker(const Ledger& ledger, const std::string& name) {
  WorkerRegistry(ledger).require_known(name);
  std::int64_t games = 0;
  ledger.transaction([&] {
    WorkerRegistry(ledger).quarantine(name, "the host has removed its games");
    games = mark_for_purge(ledger, "worker", name);
  });
  return games;
}

std::int64_t order_purge_of_build(const Ledger& ledger, const std::string& build) {
  if (!is_build_name(build) ||
      ledger.integer("SELECT 1 FROM uploads WHERE build = ? LIMIT 1", {build}) == 0) {
    throw UsageError("that build has sent nothing; `kiai purge DIR` lists those that have");
  }
  std::int64_t games = 0;
  ledger.transaction([&] {
    ledger.run("REPLACE INTO banned_builds VALUES (?)", {build});
    games = mark_for_purge(ledger, "build", build);
  });
  return games;
}

std::vector<BuildTotals> builds_in(const Ledger& ledger) {
  std::vector<BuildTotals> builds;
  ledger.run(
      "SELECT build, sum(games), count(DISTINCT worker) FROM uploads WHERE build != '' "
      "AND purge = 0 GROUP BY build",
      {}, [&](const data::Database::Row& row) {
        builds.push_back({row.text(0), row.integer(1), row.integer(2)});
      });
  return builds;
}

bool is_purge_ordered(const Ledger& ledger) {
  std::map<std::string, std::int64_t> counters = ledger.counters();
  return counters["purges_ordered"] > counters["purges_done"];
}

void carry_out_purge(const Ledger& ledger, data::RunDirectory& directory) {
  // An order that comes from here on is left for the next time.
  std::map<std::string, std::int64_t> counters = ledger.counters();
  const std::vector<data::RowRange> ranges = games_to_purge(ledger);
  empty_games(directory, ranges);

  const data::RunIndex index(directory.path(), /*create=*/true);
  MatchScheduler(ledger).rate_all(index);
  index.set_mark(data::RunIndex::Mark::kPurges, index.mark(data::RunIndex::Mark::kPurges) + 1);
  ledger.transaction([&] {
    for (const data::RowRange& range : ranges)
      ledger.run("UPDATE uploads SET purge = 2 WHERE first_game = ? AND games > 0", {range.begin});
    ledger.run("UPDATE uploads SET purge = 2 WHERE purge = 1 AND games = 0");
    ledger.count("purges_done", counters["purges_ordered"] - counters["purges_done"]);
  });
  std::int64_t games = 0;
  for (const data::RowRange& range : ranges) games += range.end - range.begin;
  data::add_to_history(directory.path(), {data::HistoryEvent::Kind::kPurge, games});
}

}  // namespace kiai::hosting
