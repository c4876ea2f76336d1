#include "hosting/host_status.h"

#include <fmt/format.h>

#include "go/notation.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/protocol/job_settings.h"

namespace kiai::hosting {
namespace {

constexpr double kActiveSeconds = 15 * 60;
constexpr int kContributorsListed = 100;
constexpr int kMatchesListed = 10;
constexpr const char* kHostedMarkName = "hosting";
constexpr const char* kListeningMarkName = "listening";
// Anyone can make up a name. So a stranger's is shown only with games, and until it is revoked.
constexpr const char* kIsShown =
    "(name NOT IN (SELECT name FROM strangers) OR (games > 0 AND NOT is_revoked))";

Descriptor hold_mark(const Path& run, const char* name) {
  Descriptor mark(make_host_folder(run) / name, Access::kUpdate);
  mark.mark_as_writer();
  return mark;
}

bool is_mark_held(const Path& run, const char* name) {
  return Descriptor(Ledger::file_in(run).replace_filename(name), Access::kRead).has_writer();
}

std::vector<Contributor> select_contributors(const Ledger& ledger, const char* clause,
                                             data::Database::Value value) {
  const std::string sql = fmt::format(
      "SELECT name, CASE WHEN is_revoked THEN 'revoked' WHEN quarantine != '' THEN 'quarantined' "
      "WHEN is_new THEN 'new' ELSE 'good' END, quarantine, games, seen > ? FROM workers {}",
      clause);
  std::vector<Contributor> listed;
  ledger.run(sql.c_str(), {wall_seconds() - kActiveSeconds, std::move(value)},
             [&](const data::Database::Row& row) {
               listed.push_back(
                   {row.text(0), row.text(1), row.text(2), row.integer(3), row.integer(4) != 0});
             });
  return listed;
}

std::vector<std::string> quarantine_notices(const Ledger& ledger) {
  std::vector<std::string> notices;
  ledger.run(
      fmt::format("SELECT name, quarantine, games FROM workers WHERE quarantine != '' "
                  "AND NOT is_revoked AND {} ORDER BY seen DESC LIMIT 5",
                  kIsShown)
          .c_str(),
      {}, [&](const data::Database::Row& row) {
        const std::string rest =
            row.integer(2) > 0
                ? fmt::format(" Its {} earlier games stay in the run until the host purges them.",
                              row.integer(2))
                : "";
        notices.push_back(fmt::format("{} is quarantined: {}.{}", row.text(0), row.text(1), rest));
      });
  return notices;
}

std::vector<std::string> notices_of(const Ledger& ledger, const HostStatus& status) {
  std::vector<std::string> notices = quarantine_notices(ledger);
  const std::int64_t invited = WorkerRegistry(ledger).invited_at_work(kActiveSeconds).all;
  if (status.workers == 0) {
    notices.emplace_back(status.join.empty()
                             ? "Nobody has been invited yet, so no games are played."
                             : "Nobody has joined yet, so no games are played.");
  } else if (status.active_workers == 0) {
    notices.emplace_back("No worker has sent games in the last 15 minutes.");
  } else if (invited < 3 && MatchScheduler(ledger).is_gating()) {
    notices.emplace_back(
        "A new net may have to wait: promoting one takes two invited workers who agree, or three.");
  } else if (invited == 0) {
    notices.emplace_back(
        "Nets are not being rated: that takes an invited worker, such as the host's own machine.");
  }
  return notices;
}

}  // namespace

std::vector<Contributor> contributors_of(const Ledger& ledger, int most) {
  return select_contributors(
      ledger, fmt::format("WHERE {} ORDER BY games DESC, name LIMIT ?", kIsShown).c_str(), most);
}

std::optional<Contributor> contributor_named(const Ledger& ledger, const std::string& name) {
  const std::vector<Contributor> found =
      select_contributors(ledger, "WHERE name = ? COLLATE NOCASE", name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

HostStatus host_status(const Ledger& ledger, const data::RunIndex& index) {
  const data::RunTotals totals = index.totals();
  const MatchScheduler matches(ledger);
  HostStatus status{totals.games, totals.rows, totals.steps, totals.nets,
                    matches.champion().sha256};
  status.join = ledger.note("join");
  status.contact = ledger.note("contact");
  if (const std::optional<Plan> plan = ledger.plan())
    status.board = go::format_board_size(board_of(plan->terms));
  status.counters = ledger.counters();
  status.matches = matches.newest(kMatchesListed);

  const double since = wall_seconds() - kActiveSeconds;
  ledger.run(
      "SELECT count(*), total(seen > ? AND quarantine = '' AND NOT is_revoked), "
      "total(quarantine != '') FROM workers",
      {since}, [&](const data::Database::Row& row) {
        status.workers = row.integer(0);
        status.active_workers = row.integer(1);
        status.quarantined_workers = row.integer(2);
      });
  status.contributors = contributors_of(ledger, kContributorsListed);
  status.notices = notices_of(ledger, status);
  return status;
}

std::optional<HostStatus> read_host_status(const Path& run, const data::RunIndex& index) {
  if (!std::filesystem::exists(Ledger::file_in(run))) return std::nullopt;
  const Ledger ledger(run, /*create=*/false);
  HostStatus status = host_status(ledger, index);
  if (is_hosted_now(run)) return status;
  status.active_workers = 0;
  status.join.clear();
  for (Contributor& worker : status.contributors) worker.is_active = false;
  status.notices = quarantine_notices(ledger);
  return status;
}

Descriptor mark_as_hosted(const Path& run) { return hold_mark(run, kHostedMarkName); }
bool is_hosted_now(const Path& run) { return is_mark_held(run, kHostedMarkName); }
Descriptor mark_as_listening(const Path& run) { return hold_mark(run, kListeningMarkName); }
bool is_listening_now(const Path& run) { return is_mark_held(run, kListeningMarkName); }

std::map<std::string, std::int64_t> purged_games(const Ledger& ledger) {
  std::map<std::string, std::int64_t> games;
  ledger.run("SELECT worker, sum(games) FROM uploads WHERE purge > 0 GROUP BY worker", {},
             [&](const data::Database::Row& row) { games[row.text(0)] = row.integer(1); });
  return games;
}

}  // namespace kiai::hosting
