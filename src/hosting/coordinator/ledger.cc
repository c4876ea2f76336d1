#include "hosting/coordinator/ledger.h"

#include <fmt/format.h>

#include <array>
#include <chrono>

#include "base/error.h"
#include "base/random.h"
#include "base/stopwatch.h"

namespace kiai::hosting {
namespace {

constexpr std::int64_t kLedgerVersion = 2;

constexpr std::array kLedgerSchema{
    "CREATE TABLE notes (name TEXT PRIMARY KEY, text TEXT)",
    "CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER)",

    // `quarantine` is its cause, or empty.
    "CREATE TABLE workers (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE, "
    "is_revoked INTEGER DEFAULT 0, quarantine TEXT DEFAULT '', is_new INTEGER DEFAULT 1, "
    "passed INTEGER DEFAULT 0, suspicion REAL DEFAULT 0, rating_suspicion REAL DEFAULT 0, "
    "games INTEGER DEFAULT 0, rows INTEGER DEFAULT 0, seen REAL DEFAULT 0)",
    "CREATE TABLE banned_builds (build TEXT PRIMARY KEY)",

    "CREATE TABLE terms (id INTEGER PRIMARY KEY, text TEXT UNIQUE)",
    // Self-play has match 0. The rest is for rating jobs, whose state is 'out', 'done' or 'void'.
    "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, worker TEXT, terms INTEGER, "
    "games INTEGER, issued REAL, match INTEGER, panel INTEGER, state TEXT DEFAULT 'out', "
    "build TEXT, wins INTEGER, losses INTEGER, draws INTEGER)",
    "CREATE INDEX jobs_by_match ON jobs (match, issued)",
    // `game` is negative while the game is held back.
    "CREATE TABLE used_seeds (seed INTEGER PRIMARY KEY, game INTEGER)",

    // `purge` is 1 while its games wait to be removed, and then 2.
    "CREATE TABLE uploads (worker TEXT, id TEXT, build TEXT, job INTEGER, time REAL, "
    "outcome TEXT, cause TEXT, first_game INTEGER, games INTEGER, rows INTEGER, "
    "purge INTEGER DEFAULT 0, PRIMARY KEY (worker, id)) WITHOUT ROWID",
    "CREATE INDEX uploads_by_game ON uploads (first_game)",
    "CREATE INDEX uploads_to_purge ON uploads (first_game) WHERE purge = 1",

    // The nets that have played. `ended` is null for the one that does.
    "CREATE TABLE champions (number INTEGER PRIMARY KEY, sha256 TEXT, ended REAL)",
    "CREATE INDEX champions_by_hash ON champions (sha256)",
    "CREATE TABLE matches (id INTEGER PRIMARY KEY, net INTEGER, opponent INTEGER, "
    "net_sha256 TEXT, opponent_sha256 TEXT, panels INTEGER, panel_games INTEGER, "
    "opened REAL, state TEXT DEFAULT 'open')",
};

constexpr std::array kTablesOfVersion2{
    // The workers that joined without an invite. `address` is a salted hash.
    "strangers (name TEXT PRIMARY KEY, address TEXT, joined REAL)",
    // The uploads of those that were still new, by the number of rows that the run then had.
    "unearned (run_rows INTEGER PRIMARY KEY, rows INTEGER)",
};

Path ledger_to_open(const Path& run, bool create) {
  if (create) make_host_folder(run);
  if (create || std::filesystem::exists(Ledger::file_in(run))) return Ledger::file_in(run);
  throw Error(fmt::format(
      "{} has never been hosted; name the directory that `kiai serve` was given", run.string()));
}

}  // namespace

Path make_host_folder(const Path& run) {
  Path folder = Ledger::file_in(run).parent_path();
  make_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  return folder;
}

Ledger::Ledger(const Path& directory, bool create)
    : data::Database(ledger_to_open(directory, create), create) {
  if (const std::int64_t version = integer("PRAGMA user_version"); version > kLedgerVersion) {
    throw Error(fmt::format("{} has format version {}, and this kiai reads up to {}; upgrade kiai",
                            file_in(directory).string(), version, kLedgerVersion));
  }
  run("PRAGMA synchronous = FULL");
  const auto add_tables = [&](const char* kind) {
    if (integer("PRAGMA user_version") >= 2) return;
    for (const char* table : kTablesOfVersion2)
      run(fmt::format("CREATE {} {}", kind, table).c_str());
  };
  if (!create) {
    add_tables("TEMP TABLE");  // A reader leaves an older file as it is.
    return;
  }
  run("PRAGMA journal_mode = WAL");
  transaction([&] {
    if (integer("PRAGMA user_version") == kLedgerVersion) return;
    if (integer("PRAGMA user_version") == 0) {
      for (const char* statement : kLedgerSchema) run(statement);
      set_note("first_seed", std::to_string(fresh_seed()));
    }
    add_tables("TABLE");
    run("INSERT INTO notes SELECT 'first_second', ifnull(min(issued), ?) FROM jobs",
        {wall_seconds()});
    run(fmt::format("PRAGMA user_version = {}", kLedgerVersion).c_str());
  });
}

std::string Ledger::note(const char* name) const {
  return text("SELECT text FROM notes WHERE name = ?", {name});
}

void Ledger::set_note(const char* name, const std::string& text) const {
  run("REPLACE INTO notes VALUES (?, ?)", {name, text});
}

std::optional<Plan> Ledger::plan() const {
  const std::string stored = note("plan");
  return stored.empty() ? std::nullopt : std::optional(from_message<Plan>(stored));
}

std::map<std::string, std::int64_t> Ledger::counters() const {
  std::map<std::string, std::int64_t> all;
  run("SELECT name, count FROM counters", {},
      [&](const Row& row) { all[row.text(0)] = row.integer(1); });
  return all;
}

void Ledger::count(const std::string& name, std::int64_t more) const {
  if (more == 0) return;
  run("INSERT INTO counters VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2",
      {name, more});
}

}  // namespace kiai::hosting
