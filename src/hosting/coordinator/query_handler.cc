#include "hosting/coordinator/query_handler.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/upload_acceptor.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/host_status.h"
#include "hosting/protocol/net_cache.h"
#include "net/formats/native/safetensors.h"
#include "net/formats/net_file.h"
#include "net/inputs/extended_codec.h"
#include "rating/reference_nets.h"

namespace kiai::hosting {
namespace {

constexpr int kRevisionForExtendedNets = 1;

}  // namespace

std::string QueryHandler::answer(Topic topic, std::string_view question) const {
  switch (topic) {
    case Topic::kIdentity:
      return to_message(WorkerRegistry(ledger_).holder_of(std::string(question)));
    case Topic::kCall:
      return to_message(reply_to(from_message<Call>(question)));
    case Topic::kJob:
      return to_message(JobStore(ledger_).find(parse_number<std::int64_t>(question).value_or(0)));
    case Topic::kStatus:
      return to_message(host_status(ledger_, index_));
    case Topic::kJoin:
      return to_message(admit(from_message<Application>(question)));
    case Topic::kNet:
      break;
  }
  return piece_of_net(from_message<FileRequest>(question));
}

Admission QueryHandler::admit(const Application& application) const {
  Admission admission{"this run takes only invited workers; ask its host for an invite"};
  if (settings_.is_open)
    ledger_.transaction([&] { admission = WorkerRegistry(ledger_).enrol(application); });
  return admission;
}

CallReply QueryHandler::reply_to(const Call& call) const {
  const WorkerRegistry registry(ledger_);
  CallReply reply{.identity = registry.holder_of(call.token_hash),
                  .run = ledger_.note("first_seed"),
                  .lease_seconds = settings_.lease.seconds};
  const std::string& worker = reply.identity.name;
  if (reply.identity.refusal.empty())
    reply.identity.refusal = registry.refusal_of_build(call.build);
  if (worker.empty() || !reply.identity.refusal.empty()) return reply;

  const std::int64_t stored_games = index_.totals().games;
  for (const std::string& upload : call.pending) {
    if (const auto receipt =
            UploadAcceptor(ledger_, settings_).receipt(worker, upload, stored_games))
      reply.receipts.push_back(*receipt);
  }
  reply.games = ledger_.integer("SELECT games FROM workers WHERE name = ?", {worker});

  const std::optional<Plan> plan = ledger_.plan();
  if (!plan) return reply;
  const JobStore jobs(ledger_);
  const MatchScheduler matches(ledger_);
  reply.net = matches.champion().sha256;
  // The nets tell, and not the plan, which the trainer changes only some time after them.
  if (call.revision < kRevisionForExtendedNets && is_newest_net_extended()) {
    reply.identity.refusal = "this kiai is too old for the run's net; install the newest release";
    return reply;
  }
  reply.simulations = plan->simulations;
  if (call.job >= 0 && !jobs.is_current(call.job, worker, plan->terms))
    reply.job = jobs.issue_selfplay(worker, plan->terms);
  // Rating games are for workers whose self-play has stood up to audits.
  if (!reply.identity.is_new && call.rating_games > 0)
    reply.rating = matches.issue(reply.identity, call.rating_games, *plan, settings_.lease);
  return reply;
}

bool QueryHandler::is_newest_net_extended() const {
  const std::optional<data::NetEntry> newest = index_.newest_net();
  if (!newest) return false;
  const auto architecture = nlohmann::json::parse(
      net::peek_metadata(run_ / newest->file(), net::kNetFormat.name)["architecture"], nullptr,
      /*allow_exceptions=*/false);
  return architecture.contains("codec") &&
         architecture["codec"] == std::string(net::extended::kName);
}

std::string QueryHandler::piece_of_net(const FileRequest& request) const {
  const std::optional<data::NetEntry> net = index_.net_with_hash(request.sha256);
  if (!net) {
    const std::string_view reference = rating::reference_net_file(request.sha256);
    const std::size_t offset = std::min<std::size_t>(request.offset, reference.size());
    return std::string(reference.substr(offset, NetCache::kPieceBytes));
  }
  std::ifstream file(run_ / net->file(), std::ios::binary);
  std::string piece(NetCache::kPieceBytes, '\0');
  piece.resize(file.seekg(request.offset).read(piece.data(), std::ssize(piece)).gcount());
  return piece;
}

}  // namespace kiai::hosting
