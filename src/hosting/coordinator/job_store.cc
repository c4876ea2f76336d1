#include "hosting/coordinator/job_store.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace kiai::hosting {
namespace {

constexpr std::int64_t kSeedsAJob = 1 << 30;
constexpr double kDaySeconds = 86'400;
// More than a run gives out on average. Their seeds fit into 63 bits for 16 years.
constexpr int kJobIdsASecond = 16;

// One statement for a whole upload costs little more than one for a game.
std::string seeds_as_json(std::span<const data::GameRecord> games) {
  std::vector<std::int64_t> seeds(games.size());
  std::ranges::transform(games, seeds.begin(), &data::GameRecord::seed);
  return fmt::format("[{}]", fmt::join(seeds, ","));
}

}  // namespace

Job JobStore::issue_selfplay(const std::string& worker, const JobSettings& terms) const {
  return issue_rating(worker, terms, /*match=*/0, /*panel=*/0, kSeedsAJob);
}

Job JobStore::issue_rating(const std::string& worker, const JobSettings& terms, std::int64_t match,
                           int panel, int games) const {
  const std::string text = to_message(terms);
  ledger_.run("INSERT OR IGNORE INTO terms (text) VALUES (?)", {text});
  return find(ledger_.integer(
      "INSERT INTO jobs (worker, terms, games, issued, match, panel) SELECT ?, id, ?, "
      "?, ?, ? FROM terms WHERE text = ? RETURNING id",
      {worker, games, wall_seconds(), match, panel, text}));
}

std::int64_t JobStore::first_seed_of(std::int64_t id) const {
  return ledger_.integer("SELECT text FROM notes WHERE name = 'first_seed'") + id * kSeedsAJob;
}

Job JobStore::find(std::int64_t id) const {
  Job job;
  ledger_.run(
      "SELECT worker, games, text, net_sha256, opponent_sha256 "
      "FROM jobs JOIN terms ON terms.id = terms "
      "LEFT JOIN matches ON matches.id = match WHERE jobs.id = ?",
      {id}, [&](const data::Database::Row& row) {
        job = {id, row.text(0), static_cast<std::uint64_t>(first_seed_of(id)), row.integer(1),
               from_message<JobSettings>(row.text(2))};
        if (!row.text(3).empty()) job.nets = {row.text(3), row.text(4)};
      });
  return job;
}

bool JobStore::is_current(std::int64_t id, const std::string& worker,
                          const JobSettings& terms) const {
  return ledger_.text(
             "SELECT text FROM jobs JOIN terms ON terms.id = terms WHERE jobs.id = ? "
             "AND worker = ? AND match = 0 AND issued > ?",
             {id, worker, wall_seconds() - kDaySeconds}) == to_message(terms);
}

void JobStore::skip_lost_ids() const {
  ledger_.transaction([&] {
    const std::int64_t by_clock =
        ledger_.integer("SELECT (? - text) * ? FROM notes WHERE name = 'first_second'",
                        {wall_seconds(), kJobIdsASecond});
    const std::int64_t last =
        ledger_.integer("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'");
    ledger_.run("DELETE FROM sqlite_sequence WHERE name = 'jobs'");
    ledger_.run("INSERT INTO sqlite_sequence VALUES ('jobs', ?)", {std::max(last, by_clock)});
  });
}

JobStore::SeedUses JobStore::uses_of_seeds(std::span<const data::GameRecord> games) const {
  SeedUses uses;
  ledger_.run("SELECT seed, game FROM json_each(?) CROSS JOIN used_seeds ON seed = value",
              {seeds_as_json(games)}, [&](const data::Database::Row& row) {
                if (row.integer(1) >= 0) {
                  uses.spent.insert(row.integer(0));
                } else {
                  uses.held[row.integer(0)] = -row.integer(1);
                }
              });
  return uses;
}

void JobStore::hold_seeds(std::span<const data::GameRecord> games, std::int64_t mark) const {
  ledger_.run("REPLACE INTO used_seeds SELECT value, ? FROM json_each(?)",
              {-mark, seeds_as_json(games)});
}

void JobStore::spend_seeds(std::span<const data::GameRecord> games, std::int64_t first_game) const {
  ledger_.run("REPLACE INTO used_seeds SELECT value, ? + key FROM json_each(?)",
              {first_game, seeds_as_json(games)});
}

void JobStore::prune() const {
  const std::int64_t last =
      ledger_.integer("SELECT max(id) FROM jobs WHERE match = 0 AND issued < ?",
                      {wall_seconds() - 8 * kDaySeconds});
  ledger_.run("DELETE FROM jobs WHERE match = 0 AND id <= ?", {last});
  ledger_.run("DELETE FROM used_seeds WHERE seed < ?", {first_seed_of(last + 1)});
}

}  // namespace kiai::hosting
