#include "hosting/coordinator/upload_acceptor.h"

#include <algorithm>

#include "go/counting/scoring.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/worker_registry.h"
#include "rating/games.h"

namespace kiai::hosting {
namespace {

constexpr double kWeekSeconds = 7 * 86'400;

Receipt refusal_for(std::string cause) {
  return {.outcome = Receipt::kRefused, .cause = std::move(cause)};
}

std::int64_t mark_of_upload(const UploadReport& report) {
  return 1 + std::stoll(report.message_id().substr(0, 15), nullptr, 16);
}

std::int64_t rows_in(const Upload& upload) {
  std::int64_t rows = 0;
  for (const data::GameRecord& game : upload.games) rows += game.row_count();
  return rows;
}

// Passed audits count only for new games. Otherwise a cheat could hide its failures by sending the
// same honest games again and again. An upload that was held back has had its audits.
std::vector<bool> audits_that_count(const CheckedUpload& checked, const JobStore::SeedUses& uses,
                                    bool is_all_new) {
  const std::int64_t own_mark = uses.held.empty() ? 0 : mark_of_upload(checked.report);
  for (const data::GameRecord& game : checked.upload.games) {
    const auto held = uses.held.find(game.seed);
    if (held == uses.held.end()) continue;
    if (held->second == own_mark) return {};
    is_all_new = false;
  }
  std::vector<bool> audits = checked.report.audits;
  if (!is_all_new) std::erase(audits, true);
  return audits;
}

}  // namespace

void UploadAcceptor::recover(std::int64_t games) const {
  if (ledger_.integer("SELECT count(*) FROM uploads WHERE first_game >= ?", {games}) == 0) return;
  ledger_.transaction([&] {
    ledger_.run(
        "UPDATE workers SET games = workers.games - lost.games, "
        "rows = workers.rows - lost.rows FROM (SELECT worker, sum(games) AS games, "
        "sum(rows) AS rows FROM uploads WHERE first_game >= ? AND purge = 0 "
        "GROUP BY worker) AS lost WHERE name = lost.worker",
        {games});
    ledger_.run("DELETE FROM used_seeds WHERE game >= ?", {games});
    ledger_.run("DELETE FROM uploads WHERE first_game >= ?", {games});
  });
}

std::vector<data::GameRecord> UploadAcceptor::admit(std::span<CheckedUpload> uploads,
                                                    std::int64_t first_game,
                                                    const Plan& plan) const {
  std::vector<data::GameRecord> games;
  ledger_.transaction([&] {
    for (CheckedUpload& checked : uploads) {
      if (receipt(checked.report.worker, checked.report.upload, INT64_MAX)) continue;
      const std::int64_t next_game = first_game + std::ssize(games);
      const std::optional<Receipt> judged = judge(checked, next_game, plan);
      ledger_.count("uploads_" + (judged ? judged->outcome : "deferred"), 1);
      if (!judged) continue;
      checked.upload.games.resize(judged->games);
      record(checked, *judged, next_game);
      std::ranges::move(checked.upload.games, std::back_inserter(games));
    }
  });
  return games;
}

std::optional<Receipt> UploadAcceptor::judge(CheckedUpload& checked, std::int64_t first_game,
                                             const Plan& plan) const {
  auto& [report, upload] = checked;
  const WorkerRegistry registry(ledger_);
  if (report.is_forged) registry.quarantine(report.worker, "an upload was false: " + report.fault);
  if (!report.fault.empty()) return refusal_for(report.fault);
  const JobStore jobs(ledger_);
  const Job job = jobs.find(upload.label.job);
  if (job.id == 0) return refusal_for("its job is over a week old");

  const std::size_t sent = upload.games.size();
  const JobStore::SeedUses uses = jobs.uses_of_seeds(upload.games);
  std::optional<Receipt> refused =
      job.is_rating() ? std::nullopt : drop_unusable(upload, uses.spent);
  const bool is_all_new =
      job.is_rating() ? MatchScheduler(ledger_).is_out(job.id) : upload.games.size() == sent;
  registry.weigh_audits(report.worker, audits_that_count(checked, uses, is_all_new),
                        job.is_rating());

  const Identity sender = registry.identity_of(report.worker);
  for (const std::string& refusal :
       {sender.refusal, registry.refusal_of_build(upload.label.build)}) {
    if (!refusal.empty()) return refusal_for(refusal);
  }
  if (job.is_rating()) return judge_rating(upload);
  if (refused) return refused;

  if (sender.is_new && !claim_room(sender, rows_in(upload), plan)) {
    jobs.hold_seeds(upload.games, mark_of_upload(report));
    return std::nullopt;
  }
  jobs.spend_seeds(upload.games, first_game);
  return Receipt{.outcome = Receipt::kAccepted, .games = std::ssize(upload.games)};
}

// Names are free, so all new strangers have one share between them.
bool UploadAcceptor::claim_room(const Identity& sender, std::int64_t rows, const Plan& plan) const {
  const auto room =
      static_cast<std::int64_t>(settings_.newcomer_share * static_cast<double>(plan.window_rows));
  if (!sender.is_stranger)
    return ledger_.integer("SELECT rows FROM workers WHERE name = ?", {sender.name}) + rows <= room;
  const std::int64_t run_rows = ledger_.integer("SELECT total(rows) FROM workers") + rows;
  const std::int64_t taken = ledger_.integer("SELECT total(rows) FROM unearned WHERE run_rows > ?",
                                             {run_rows - plan.window_rows});
  if (taken + rows > room) return false;
  ledger_.run("INSERT INTO unearned VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rows = rows + ?2",
              {run_rows, rows});
  return true;
}

Receipt UploadAcceptor::judge_rating(const Upload& upload) const {
  const match::GameTally tally = rating::tally_rating_games(upload.games);
  const bool counts = MatchScheduler(ledger_).record(upload.label.job, upload.label.build, tally);
  if (counts) ledger_.count("rating_games", tally.games());
  return {.outcome = counts ? Receipt::kAccepted : Receipt::kDuplicate};
}

std::optional<Receipt> UploadAcceptor::drop_unusable(Upload& upload,
                                                     std::set<std::uint64_t> spent) const {
  std::map<Digest, bool> is_stale;
  for (const data::GameRecord& game : upload.games) {
    for (const data::GameRecord::NetUse& use : game.nets) {
      if (is_stale.contains(use.net)) continue;
      const std::optional<double> seconds =
          MatchScheduler(ledger_).seconds_out_of_play(to_hex(use.net));
      // A run that comes back from a backup has lost its later nets.
      is_stale[use.net] = !seconds || *seconds > 60 * settings_.stale_minutes;
    }
  }
  std::erase_if(upload.games, [&](const data::GameRecord& game) {
    return std::ranges::any_of(game.nets, [&](const auto& use) { return is_stale[use.net]; });
  });
  if (upload.games.empty())
    return Receipt{.outcome = Receipt::kStale,
                   .cause = "their net is too old, or the run no longer has it"};

  std::erase_if(upload.games, [](const data::GameRecord& game) { return game.row_count() == 0; });
  if (upload.games.empty()) return refusal_for("they have nothing to train on");

  std::erase_if(upload.games,
                [&](const data::GameRecord& game) { return !spent.insert(game.seed).second; });
  return upload.games.empty() ? std::optional(Receipt{.outcome = Receipt::kDuplicate})
                              : std::nullopt;
}

void UploadAcceptor::record(const CheckedUpload& checked, const Receipt& receipt,
                            std::int64_t first_game) const {
  const auto& [report, upload] = checked;
  const std::int64_t rows = rows_in(upload);
  // A duplicate's receipt also waits for the commit, as the games that it repeats may not be stored
  // yet.
  const bool waits = receipt.games > 0 || receipt.outcome == Receipt::kDuplicate;
  const std::int64_t awaited_game = receipt.games > 0 ? first_game : first_game - 1;
  ledger_.run("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
              {report.worker, report.upload, upload.label.build, upload.label.job, wall_seconds(),
               receipt.outcome, receipt.cause, waits ? awaited_game : -1, receipt.games, rows});
  ledger_.run("UPDATE workers SET games = games + ?, rows = rows + ?, seen = ? WHERE name = ?",
              {receipt.games, rows, wall_seconds(), report.worker});
  std::int64_t visits = 0;
  for (const data::GameRecord& game : upload.games) {
    for (const data::GameRecord::Turn& turn : game.turns) visits += turn.visits;
  }
  ledger_.count("visits", visits);
}

std::optional<Receipt> UploadAcceptor::receipt(const std::string& worker, const std::string& upload,
                                               std::int64_t games) const {
  std::optional<Receipt> found;
  ledger_.run(
      "SELECT outcome, cause, games FROM uploads WHERE worker = ? AND id = ? AND first_game < ?",
      {worker, upload, games}, [&](const data::Database::Row& row) {
        found = {upload, row.text(0), row.text(1), row.integer(2)};
      });
  return found;
}

void UploadAcceptor::prune(std::int64_t first_stored_game) const {
  // Purged uploads stay, because purged games are counted from them.
  ledger_.run("DELETE FROM uploads WHERE first_game < ? AND time < ? AND purge = 0",
              {first_stored_game, wall_seconds() - kWeekSeconds});
}

}  // namespace kiai::hosting
