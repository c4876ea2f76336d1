// How a host treats its workers. Give all of a run's processes the same settings.
#pragma once

#include <string>

#include "base/options/options.h"

namespace kiai::hosting {

// The lease on a queued upload. A run's other intervals are all derived from it.
struct Lease {
  // How long a process may hold an upload before another gets it.
  double seconds = 60;

  double call_interval() const { return seconds / 12; }
  double longest_commit_wait() const { return seconds / 6; }
  double resend_after() const { return 2 * seconds; }
  double rating_job_seconds() const { return 10 * seconds; }
};

struct HostSettings {
  Lease lease;
  bool is_open = false;
  double stale_minutes = 60;
  int audit_every = 200;
  double spare_audit_share = 0.25;
  double newcomer_share = 0.1;
  double worker_rate = 30;

  void declare(Options& options) {
    options.add_flag("open", is_open, "Let anyone join, with no invite");
    options.add("lease-seconds", lease.seconds, {1, 3600},
                "How long a dead process can hold up an upload; workers call 12 times as often");
    options.add("stale-minutes", stale_minutes, {0, 10'000},
                "Games are refused once their net has been out of play this long");
    options.add("audit-every", audit_every, {1, 1'000'000}, "Repeat one search in this many games");
    options.add("spare-audit-share", spare_audit_share, {0, 1},
                "Audit more, up to a search a game, while that takes under this share of a "
                "validator's time");
    options.add("newcomer-share", newcomer_share, {0, 1},
                "The most of the window that a new invited worker, or all new strangers together, "
                "may fill");
    options.add("worker-rate", worker_rate, {0.1, 1e6},
                "Requests a second that a gateway takes from one worker");
  }
};

}  // namespace kiai::hosting
