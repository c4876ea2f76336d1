#include "hosting/coordinator/worker_registry.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "hosting/protocol/invite.h"
#include "hosting/validator/audit.h"

namespace kiai::hosting {
namespace {

constexpr std::size_t kMaxNameBytes = 80;
constexpr const char* kIsStranger = "(name IN (SELECT name FROM strangers))";

// Empty if it is fit.
std::string fault_of_name(const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes && printable(trim(name)) == name) return "";
  return fmt::format("a name is one line of 1 to {} bytes of UTF-8, with no space at either end",
                     kMaxNameBytes);
}

}  // namespace

std::string WorkerRegistry::invite(const std::string& name) const {
  if (const std::string fault = fault_of_name(name); !fault.empty()) throw UsageError(fault);
  std::string token = fresh_secret();
  ledger_.run(
      "INSERT INTO workers (name, token_hash) VALUES (?1, ?2) "
      "ON CONFLICT (name) DO UPDATE SET token_hash = ?2, is_revoked = 0",
      {name, hash_of_token(token)});
  ledger_.run("DELETE FROM strangers WHERE name = ?", {name});
  return token;
}

Admission WorkerRegistry::enrol(const Application& application) const {
  const auto& [name, token_hash, address] = application;
  if (!holder_of(token_hash).name.empty()) return {};
  if (std::string fault = fault_of_name(name); !fault.empty()) return {std::move(fault)};
  if (ledger_.integer("SELECT 1 FROM workers WHERE name = ? COLLATE NOCASE", {name}) != 0) {
    return {
        "someone has that name; choose another. If it is yours, copy the folder `joined` from the "
        "machine on which you first used it"};
  }
  const std::string place = hash_of_token(ledger_.note("first_seed") + address);
  const double now = wall_seconds();
  if (!address.empty() &&
      ledger_.integer("SELECT count(*) FROM strangers WHERE address = ? AND joined > ?",
                      {place, now - 86'400}) >= kNamesOfAddress) {
    return {"too many have joined from your address today", /*may_retry=*/true};
  }
  if (ledger_.integer("SELECT count(*) FROM strangers WHERE joined > ?", {now - 3600}) >=
      kNamesAnHour)
    return {"too many are joining just now", /*may_retry=*/true};
  ledger_.run("INSERT INTO workers (name, token_hash) VALUES (?, ?)", {name, token_hash});
  ledger_.run("INSERT INTO strangers VALUES (?, ?, ?)", {name, place, now});
  return {};
}

void WorkerRegistry::require_known(const std::string& name) const {
  if (!identity_of(name).name.empty()) return;
  throw UsageError(fmt::format("the run has nobody called {}; `kiai status` lists the workers",
                               printable(name)));
}

void WorkerRegistry::revoke(const std::string& name) const {
  require_known(name);
  ledger_.run("UPDATE workers SET is_revoked = 1 WHERE name = ?", {name});
}

void WorkerRegistry::pardon(const std::string& name) const {
  require_known(name);
  ledger_.run(
      "UPDATE workers SET quarantine = '', is_new = 1, passed = 0, suspicion = 0, "
      "rating_suspicion = 0 WHERE name = ?",
      {name});
}

void WorkerRegistry::trust(const std::string& name) const {
  ledger_.run("UPDATE workers SET is_new = 0 WHERE name = ?", {name});
}

void WorkerRegistry::quarantine(const std::string& name, const std::string& cause) const {
  if (!ledger_.text("SELECT quarantine FROM workers WHERE name = ?", {name}).empty()) return;
  ledger_.run("UPDATE workers SET quarantine = ? WHERE name = ?", {cause, name});
  ledger_.run(
      "UPDATE jobs SET state = 'void' WHERE worker = ? AND match IN (SELECT id "
      "FROM matches WHERE state = 'open')",
      {name});
  log_line(fmt::format("{} is quarantined: {}.", name, cause));
}

void WorkerRegistry::weigh_audits(const std::string& name, const std::vector<bool>& audits,
                                  bool of_rating_games) const {
  if (audits.empty()) return;
  // Rating games have their own sum, so that honest self-play cannot hide thrown matches.
  const char* column = of_rating_games ? "rating_suspicion" : "suspicion";
  Suspicion suspicion = Suspicion::of(of_rating_games);
  int audits_to_trust = kAuditsToTrust;
  ledger_.run(fmt::format("SELECT {}, {} FROM workers WHERE name = ?", column, kIsStranger).c_str(),
              {name}, [&](const data::Database::Row& row) {
                suspicion.level = row.real(0);
                if (row.integer(1) != 0) audits_to_trust = kAuditsToTrustStranger;
              });
  std::int64_t failed = 0;
  bool is_over_limit = false;
  for (const bool has_agreed : audits) {
    suspicion.add(has_agreed);
    is_over_limit |= suspicion.is_over_limit();
    failed += static_cast<int>(!has_agreed);
  }
  ledger_.run(fmt::format("UPDATE workers SET {} = ?1, passed = passed + ?2, is_new = is_new "
                          "AND passed + ?2 < ?3 WHERE name = ?4",
                          column)
                  .c_str(),
              {suspicion.level, std::ssize(audits) - 2 * failed, audits_to_trust, name});
  ledger_.count("audits", std::ssize(audits));
  ledger_.count("failed_audits", failed);
  if (failed > 0) {
    log_line(fmt::format("{} of {} audits disagreed with the {} games of {}.", failed,
                         audits.size(), of_rating_games ? "rating" : "self-play", name));
  }
  if (!is_over_limit) return;
  quarantine(name,
             of_rating_games
                 ? "the moves of its rating games are not those that the nets choose"
                 : "its searches give other results than the host's; its device may be faulty");
}

Identity WorkerRegistry::holder_of(const std::string& token_hash) const {
  return identity_of(ledger_.text("SELECT name FROM workers WHERE token_hash = ?", {token_hash}));
}

Identity WorkerRegistry::identity_of(const std::string& name) const {
  Identity identity;
  ledger_.run(
      fmt::format("SELECT is_new, is_revoked, quarantine, {} FROM workers WHERE name = ?",
                  kIsStranger)
          .c_str(),
      {name}, [&](const data::Database::Row& row) {
        identity = {
            .name = name, .is_new = row.integer(0) != 0, .is_stranger = row.integer(3) != 0};
        if (!row.text(2).empty())
          identity.refusal =
              fmt::format("this worker is quarantined, because {}. Talk to the host", row.text(2));
        if (row.integer(1) != 0) identity.refusal = "the host has revoked this invite";
      });
  return identity;
}

WorkerRegistry::Headcount WorkerRegistry::invited_at_work(double seconds) const {
  Headcount count;
  ledger_.run(fmt::format("SELECT count(*), total(NOT is_new) FROM workers WHERE seen > ? AND "
                          "quarantine = '' AND NOT is_revoked AND NOT {}",
                          kIsStranger)
                  .c_str(),
              {wall_seconds() - seconds},
              [&](const data::Database::Row& row) { count = {row.integer(0), row.integer(1)}; });
  return count;
}

std::string WorkerRegistry::refusal_of_build(const std::string& build) const {
  if (ledger_.integer("SELECT count(*) FROM banned_builds WHERE build = ?", {build}) == 0)
    return "";
  return fmt::format("the host takes no games from the build {}; install another release", build);
}

}  // namespace kiai::hosting
