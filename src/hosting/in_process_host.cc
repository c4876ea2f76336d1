#include "hosting/in_process_host.h"

#include "backend/factory.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/local_nats.h"
#include "http/certificate.h"

namespace kiai::hosting {

InProcessHost::InProcessHost(BusConnector connect, const HostSettings& settings, const Plan& plan,
                             std::string_view net_file, bool has_tls, Auditor auditor)
    : backend_(backend::make_backend({.kind = backend::BackendKind::kCpu})) {
  const Path folder = make_host_folder(run());
  ledger_.set_plan(plan);
  publish(net_file);

  const LocalNats nats(folder);
  supervisor_.start(nats.service);
  for (std::unique_ptr<Bus>& bus : buses_) {
    bus = connect({.urls = nats.url, .lease = settings.lease}, [this] { supervisor_.watch(); });
    if (!bus) throw Error("interrupted");
  }
  coordinator_.emplace(run(), *buses_[0], settings);
  validator_.emplace(*buses_[1], *backend_, settings, std::move(auditor));
  gateway_.emplace(*buses_[2], settings);
  threads_.start([this](const std::stop_token& stop) { coordinator_->run(stop); });
  threads_.start([this](const std::stop_token& stop) { validator_->run(stop); });

  const http::Endpoint endpoint =
      has_tls ? http::Endpoint{.certificate = certificate_file_in(run()), .key = key_file_in(run())}
              : http::Endpoint();
  const std::string pin =
      has_tls ? http::ensure_self_signed(endpoint.certificate, endpoint.key) : "";
  server_.emplace(gateway_->routes(), http::Audience::kPublic, endpoint, kMaxPackedUploadBytes);
  address_ = http::ServerAddress::parse(server_->endpoint().url(), pin);
  for (; MatchScheduler(ledger_).champion().sha256.empty(); check()) pause_for(0.02, {});
}

Invite InProcessHost::invite(const std::string& name, bool is_trusted) const {
  Invite invite{address_};
  ledger_.transaction([&] {
    invite.token = WorkerRegistry(ledger_).invite(name);
    if (is_trusted) WorkerRegistry(ledger_).trust(name);
  });
  return invite;
}

void InProcessHost::publish(std::string_view net_file) const {
  data::RunDirectory directory(run(), data::RunDirectory::Part::kNets);
  const data::RunTotals totals = directory.totals();
  directory.commit_checkpoint(
      "", net_file, {totals.nets, totals.games, totals.rows, 0, static_cast<double>(totals.nets)});
}

}  // namespace kiai::hosting
