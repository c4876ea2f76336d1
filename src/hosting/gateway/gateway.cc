#include "hosting/gateway/gateway.h"

#include <fmt/format.h>

#include "base/blame.h"
#include "hosting/protocol/invite.h"
#include "hosting/protocol/upload.h"

namespace kiai::hosting {
namespace {

constexpr double kBurstSeconds = 10;
constexpr double kStatusSeconds = 1;
constexpr std::size_t kMaxApplicationBytes = 4096;

// Checks the protocol's version first, so that a worker of any other version is told why it fails.
std::string token_hash_of(const http::WebRequest& request) {
  if (const int version = parse_number<int>(request.text("protocol")).value_or(0);
      version != kProtocolVersion) {
    throw http::HttpError(
        426, version < kProtocolVersion
                 ? "this kiai is too old for the run; install the newest release"
                 : "this kiai is newer than the host's; ask the host which release to use");
  }
  constexpr std::string_view kScheme = "Bearer ";
  if (!request.authorization.starts_with(kScheme))
    throw http::HttpError(401, "this needs an invite");
  return hash_of_token(request.authorization.substr(kScheme.size()));
}

http::HttpError too_many_requests() { return {429, "too many requests; slow down"}; }

void require_allowed(const Identity& identity) {
  if (identity.name.empty())
    throw http::HttpError(401, "the host does not know this invite; ask for a new one");
  if (!identity.refusal.empty()) throw http::HttpError(403, identity.refusal);
}

}  // namespace

void Gateway::admit_unknown(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  if (!unknown_tokens_of_address_.try_spend(address, 1) || !unknown_tokens_.try_spend(1))
    throw too_many_requests();
}

Identity Gateway::admit(const std::string& token_hash, const std::string& address) {
  std::optional<Identity> known;
  bool is_fresh = false;
  {
    const std::scoped_lock lock(mutex_);
    const auto worker = workers_.find(token_hash);
    if (worker != workers_.end()) {
      if (!worker->second.requests.try_spend(1)) throw too_many_requests();
      known = worker->second.identity;
      is_fresh = known->refusal.empty() && worker->second.age.seconds() < settings_.lease.seconds;
    }
  }
  if (is_fresh) return *known;
  if (!known) admit_unknown(address);
  try {
    return remember(token_hash, from_message<Identity>(bus_.ask(Topic::kIdentity, token_hash)));
  } catch (const http::Unavailable&) {
    // Uploads may queue up meanwhile: the coordinator looks at each one's sender again.
    if (!known || !known->refusal.empty()) throw;
    return *known;
  }
}

Identity Gateway::remember(const std::string& token_hash, const Identity& identity) {
  const std::scoped_lock lock(mutex_);
  if (identity.name.empty()) {
    workers_.erase(token_hash);
  } else {
    const TokenBucket requests(settings_.worker_rate, kBurstSeconds * settings_.worker_rate);
    KnownWorker& worker =
        workers_.try_emplace(token_hash, KnownWorker{.requests = requests}).first->second;
    worker.identity = identity;
    worker.age = {};
  }
  require_allowed(identity);
  return identity;
}

http::WebReply Gateway::take_application(const http::WebRequest& request) {
  const std::string token_hash = token_hash_of(request);
  admit_unknown(request.address);
  if (request.body.size() > kMaxApplicationBytes)
    throw http::HttpError(403, "that name is too long");
  const Application application{from_message<Application>(request.body).name, token_hash,
                                request.address};
  const auto admission = from_message<Admission>(bus_.ask(Topic::kJoin, to_message(application)));
  if (admission.refusal.empty()) return {"{}"};
  throw http::HttpError(admission.may_retry ? 429 : 403, admission.refusal);
}

http::WebReply Gateway::take_call(const http::WebRequest& request) {
  const std::string token_hash = token_hash_of(request);
  const Identity sender = admit(token_hash, request.address);
  const Envelope envelope = blame_user([&] { return Envelope::open(request.body); });
  auto call = from_message<Call>(envelope.label);
  const auto is_id = [](const std::string& id) { return is_hex(id, upload_id("").size()); };
  if (!is_build_name(call.build) || call.pending.size() > Call::kMostPending ||
      !std::ranges::all_of(call.pending, is_id)) {
    throw UsageError("the call is malformed");
  }
  // Before the call is passed on. Otherwise a full queue would lose the reply, and with it a job.
  if (!envelope.content.empty()) enqueue(sender, request.address, envelope.content);
  call.token_hash = token_hash;
  std::string reply = bus_.ask(Topic::kCall, to_message(call));
  remember(token_hash, from_message<CallReply>(reply).identity);
  return {std::move(reply)};
}

http::WebReply Gateway::take_upload(const http::WebRequest& request) {
  enqueue(admit(token_hash_of(request), request.address), request.address, request.body);
  return {.body = "{}", .status = 202};
}

void Gateway::enqueue(const Identity& sender, const std::string& address, std::string_view packed) {
  if (sender.is_stranger && sender.is_new && !new_strangers_uploads_.try_spend(address, 1))
    throw too_many_requests();
  const UploadReport report{upload_id(packed), sender.name, sender.is_new};
  bus_.enqueue(Queue::kUploads, report.message_id(),
               Envelope{to_message(report), packed}.wrapped());
  upload_bytes_ += std::ssize(packed);
}

http::WebReply Gateway::send_net(const http::WebRequest& request) {
  const std::string hash = request.path.substr(request.path.rfind('/') + 1);
  const std::shared_ptr<const std::string> net =
      is_hex(hash, 2 * sizeof(Digest)) ? nets_.find(hash) : nullptr;
  if (!net) throw http::NotFound("the run does not store that net");

  http::WebReply reply{.type = "application/octet-stream",
                       .headers = {{"Cache-Control", "public, max-age=31536000, immutable"},
                                   {"Accept-Ranges", "bytes"},
                                   {"ETag", fmt::format("\"{}\"", hash)}}};
  // Only "bytes=FIRST-", which is all that resuming needs. Any other range gets the whole.
  const std::string_view range = request.range;
  const bool is_tail = range.starts_with("bytes=") && range.ends_with('-');
  const std::size_t first =
      is_tail ? parse_number<std::size_t>(range.substr(6, range.size() - 7)).value_or(0) : 0;
  if (first >= net->size()) throw http::HttpError(416, "the net is shorter than that");
  if (first > 0) {
    reply.status = 206;
    reply.headers["Content-Range"] =
        fmt::format("bytes {}-{}/{}", first, net->size() - 1, net->size());
  }
  reply.shared_body = {net, net->data() + first};
  reply.shared_bytes = net->size() - first;
  return reply;
}

std::string Gateway::status() {
  const std::scoped_lock lock(status_mutex_);
  if (status_.empty() || status_age_.seconds() >= kStatusSeconds) {
    status_ = bus_.ask(Topic::kStatus, "");
    status_age_ = {};
  }
  return status_;
}

http::WebReply Gateway::metrics() {
  std::string text;
  const auto add = [&](const std::string& name, std::int64_t value) {
    text += fmt::format("# TYPE kiai_{0} {1}\nkiai_{0} {2}\n", name,
                        name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("gateway_requests_total", requests_);
  add("gateway_refusals_total", refusals_);
  add("gateway_upload_bytes_total", upload_bytes_);
  try {
    const auto run = from_message<HostStatus>(status());
    add("games_total", run.games);
    add("rows_total", run.rows);
    add("steps_total", run.steps);
    add("nets_total", run.nets);
    add("workers", run.workers);
    add("active_workers", run.active_workers);
    add("quarantined_workers", run.quarantined_workers);
    for (const auto& [name, count] : run.counters) add(name + "_total", count);
    add("coordinator_up", 1);
  } catch (const http::Unavailable&) {
    add("coordinator_up", 0);
  }
  return {text, "text/plain; version=0.0.4"};
}

http::Routes Gateway::routes() {
  http::Routes routes{
      {"POST /api/work/join",
       [this](const http::WebRequest& request) { return take_application(request); }},
      {"POST /api/work/call",
       [this](const http::WebRequest& request) { return take_call(request); }},
      {"POST /api/work/upload",
       [this](const http::WebRequest& request) { return take_upload(request); }},
      {"GET /nets/*", [this](const http::WebRequest& request) { return send_net(request); }},
      {"GET /api/status",
       [this](const http::WebRequest& /*request*/) { return http::WebReply{status()}; }},
      {"GET /metrics", [this](const http::WebRequest& /*request*/) { return metrics(); }},
      {"GET /health", [this](const http::WebRequest& /*request*/) {
         status();
         return http::WebReply{"ok\n", "text/plain"};
       }}};
  for (auto& [name, route] : routes) {
    route = [this, answer = std::move(route)](const http::WebRequest& request) {
      ++requests_;
      try {
        return answer(request);
      } catch (const http::Unavailable& error) {
        ++refusals_;
        throw http::HttpError(503, error.what());
      } catch (const Error&) {
        ++refusals_;
        throw;
      }
    };
  }
  return routes;
}

}  // namespace kiai::hosting
