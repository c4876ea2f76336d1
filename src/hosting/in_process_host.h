// A host without a trainer, for benchmarks and tests: a real NATS server, and a gateway, a
// validator and a coordinator on threads of this process. Its run lies in a scratch directory.
#pragma once

#include "backend/backend.h"
#include "base/io/scratch_directory.h"
#include "base/threads/thread_group.h"
#include "hosting/coordinator/coordinator.h"
#include "hosting/gateway/gateway.h"
#include "hosting/protocol/invite.h"
#include "hosting/supervisor.h"
#include "hosting/validator/validator.h"

namespace kiai::hosting {

class InProcessHost {
 public:
  // The run has only that net. It is ready for workers on return.
  InProcessHost(BusConnector connect, const HostSettings& settings, const Plan& plan,
                std::string_view net_file, bool has_tls, Auditor auditor = audit_game);

  const Path& run() const { return scratch_.path(); }
  const Ledger& ledger() const { return ledger_; }
  const http::ServerAddress& address() const { return address_; }
  int nats_process() const { return supervisor_.process_id(0); }

  // With `is_trusted`, the worker need not pass audits first.
  Invite invite(const std::string& name, bool is_trusted) const;
  // Adds a net to the run, as a trainer would.
  void publish(std::string_view net_file) const;
  // Throws if a part has failed.
  void check() const { threads_.check(); }

 private:
  ScratchDirectory scratch_;
  Ledger ledger_{run(), /*create=*/true};
  Supervisor supervisor_;
  std::unique_ptr<backend::Backend> backend_;
  std::array<std::unique_ptr<Bus>, 3> buses_;
  std::optional<Coordinator> coordinator_;
  std::optional<Validator> validator_;
  std::optional<Gateway> gateway_;
  ThreadGroup threads_;
  std::optional<http::HttpServer> server_;
  http::ServerAddress address_;
};

}  // namespace kiai::hosting
