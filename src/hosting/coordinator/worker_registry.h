// Who may work on a run, and how far each is trusted.
#pragma once

#include "hosting/coordinator/ledger.h"

namespace kiai::hosting {

class WorkerRegistry {
 public:
  // A worker is new until it has passed this many more audits than it has failed.
  static constexpr int kAuditsToTrust = 20;
  static constexpr int kAuditsToTrustStranger = 200;
  // How many strangers may join: from one address in a day, and in all in an hour.
  static constexpr int kNamesOfAddress = 5;
  static constexpr int kNamesAnHour = 600;

  explicit WorkerRegistry(const Ledger& ledger) : ledger_(ledger) {}

  // Returns a new token, which replaces any earlier one. A stranger becomes invited. Throws
  // UsageError for an unfit name.
  std::string invite(const std::string& name) const;

  // Takes on a stranger, unless it has joined already.
  Admission enrol(const Application& application) const;

  // These throw UsageError for a name that was never invited.
  void require_known(const std::string& name) const;
  void revoke(const std::string& name) const;
  void pardon(const std::string& name) const;

  // Makes it trusted without audits.
  void trust(const std::string& name) const;
  // Its games in an open match no longer count.
  void quarantine(const std::string& name, const std::string& cause) const;
  // Records audits, which may make the worker trusted or quarantine it.
  void weigh_audits(const std::string& name, const std::vector<bool>& audits,
                    bool of_rating_games) const;

  Identity holder_of(const std::string& token_hash) const;
  Identity identity_of(const std::string& name) const;
  struct Headcount {
    std::int64_t all = 0;
    std::int64_t trusted = 0;
  };
  // The invited workers that may work, and have sent games within that time.
  Headcount invited_at_work(double seconds) const;
  // Why that build is banned, or an empty string.
  std::string refusal_of_build(const std::string& build) const;

 private:
  const Ledger& ledger_;
};

}  // namespace kiai::hosting
