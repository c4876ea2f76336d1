#include "cluster/rehearsal.h"

#include "backend/factory.h"
#include "cluster/local_nats.h"
#include "cluster/match_book.h"
#include "cluster/roster.h"
#include "http/certificate.h"

namespace kiai {

Rehearsal::Rehearsal(BusConnector connect, const HostRules& rules, const Plan& plan,
                     std::string_view net_file, bool has_tls)
    : backend_(make_backend({.kind = BackendKind::kCpu})) {
  const Path folder = make_host_folder(run());
  ledger_.set_plan(plan);
  publish(net_file);

  const LocalNats nats(folder);
  supervisor_.start(nats.service);
  for (std::unique_ptr<Bus>& bus : buses_) {
    bus = connect({.urls = nats.url, .lease = rules.lease});
    if (!bus) throw Error("interrupted");
  }
  coordinator_.emplace(run(), *buses_[0], rules);
  validator_.emplace(*buses_[1], *backend_, rules);
  gateway_.emplace(*buses_[2], rules);
  threads_.start([this](const std::stop_token& stop) { coordinator_->run(stop); });
  threads_.start([this](const std::stop_token& stop) { validator_->run(stop); });

  const Endpoint endpoint =
      has_tls ? Endpoint{.certificate = folder / "certificate.pem", .key = folder / "key.pem"}
              : Endpoint();
  const std::string pin = has_tls ? ensure_self_signed(endpoint.certificate, endpoint.key) : "";
  server_.emplace(gateway_->routes(), Audience::kPublic, endpoint, kMaxPackedUploadBytes);
  address_ = ServerAddress::parse(server_->endpoint().url(), pin);
  for (; MatchBook(ledger_).champion().sha256.empty(); check()) pause_for(0.02, {});
}

Invite Rehearsal::invite(const std::string& name, bool is_trusted) const {
  Invite invite{address_};
  ledger_.transaction([&] {
    invite.token = Roster(ledger_).invite(name);
    if (is_trusted) Roster(ledger_).trust(name);
  });
  return invite;
}

void Rehearsal::publish(std::string_view net_file) const {
  RunDirectory directory(run(), RunDirectory::Part::kNets);
  const RunTotals totals = directory.totals();
  directory.commit_checkpoint(
      "", net_file, {totals.nets, totals.games, totals.rows, 0, static_cast<double>(totals.nets)});
}

}  // namespace kiai
