// What a host knows beyond the run itself, in DIR/host/ledger.sqlite: workers, jobs, uploads and
// matches. WorkerRegistry, JobStore, UploadAcceptor and MatchScheduler each manage one of these.
// One thread at a time; several processes may open it.
#pragma once

#include <map>
#include <optional>

#include "base/stopwatch.h"
#include "data/run/sqlite.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {

// Creates DIR/host, which only its owner may read, since it also holds keys.
Path make_host_folder(const Path& run);
// The run's self-signed certificate, and its key.
inline Path certificate_file_in(const Path& run) { return run / "host" / "certificate.pem"; }
inline Path key_file_in(const Path& run) { return run / "host" / "key.pem"; }

class Ledger : public data::Database {
 public:
  static Path file_in(const Path& run) { return run / "host" / "ledger.sqlite"; }

  // Without `create`, throws unless the run has been hosted.
  Ledger(const Path& directory, bool create);

  std::string note(const char* name) const;
  void set_note(const char* name, const std::string& text) const;

  // Empty until the trainer has run.
  std::optional<Plan> plan() const;
  void set_plan(const Plan& plan) const { set_note("plan", to_message(plan)); }

  std::map<std::string, std::int64_t> counters() const;
  void count(const std::string& name, std::int64_t more) const;
};

}  // namespace kiai::hosting
