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

}  // namespace

std::string WorkerRegistry::invite(const std::string& name) const {
  if (name.empty() || name.size() > kMaxNameBytes || printable(trim(name)) != name) {
    throw UsageError(
        fmt::format("a name is one line of 1 to {} bytes of UTF-8, with no space at either end",
                    kMaxNameBytes));
  }
  std::string token = fresh_secret();
  ledger_.run(
      "INSERT INTO workers (name, token_hash) VALUES (?1, ?2) "
      "ON CONFLICT (name) DO UPDATE SET token_hash = ?2, is_revoked = 0",
      {name, hash_of_token(token)});
  return token;
}

void WorkerRegistry::require_known(const std::string& name) const {
  if (!identity_of(name).name.empty()) return;
  throw UsageError(fmt::format("nobody called {} was invited; `kiai status` lists the workers",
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
  Suspicion suspicion;
  ledger_.run(fmt::format("SELECT {} FROM workers WHERE name = ?", column).c_str(), {name},
              [&](const data::Database::Row& row) { suspicion.level = row.real(0); });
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
              {suspicion.level, std::ssize(audits) - 2 * failed, kAuditsToTrust, name});
  ledger_.count("audits", std::ssize(audits));
  ledger_.count("failed_audits", failed);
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
  ledger_.run("SELECT is_new, is_revoked, quarantine FROM workers WHERE name = ?", {name},
              [&](const data::Database::Row& row) {
                identity = {.name = name, .is_new = row.integer(0) != 0};
                if (!row.text(2).empty())
                  identity.refusal = fmt::format(
                      "this worker is quarantined, because {}. Talk to the host", row.text(2));
                if (row.integer(1) != 0) identity.refusal = "the host has revoked this invite";
              });
  return identity;
}

std::string WorkerRegistry::refusal_of_build(const std::string& build) const {
  if (ledger_.integer("SELECT count(*) FROM banned_builds WHERE build = ?", {build}) == 0)
    return "";
  return fmt::format("the host takes no games from the build {}; install another release", build);
}

}  // namespace kiai::hosting
