// The HTTP routes that workers use. A gateway checks their tokens, limits their rate, and queues
// their uploads. It holds only caches, so a run may have any number of gateways. Safe from any
// thread.
#pragma once

#include <atomic>

#include "base/threads/pacing.h"
#include "hosting/protocol/messages.h"
#include "hosting/protocol/net_cache.h"
#include "http/address_budgets.h"
#include "http/server.h"

namespace kiai::hosting {

class Gateway {
 public:
  Gateway(Bus& bus, const HostSettings& settings) : bus_(bus), settings_(settings), nets_(bus) {}

  // The handlers refer to this object. docs/hosting.md lists the routes.
  http::Routes routes();

 private:
  struct KnownWorker {
    Identity identity;
    Stopwatch age;
    TokenBucket requests;
  };

  // Both throw unless the token's holder may work. `admit` also applies its rate limit.
  Identity admit(const std::string& token_hash, const std::string& address);
  Identity remember(const std::string& token_hash, const Identity& identity);
  void admit_unknown(const std::string& address);

  http::WebReply take_application(const http::WebRequest& request);
  http::WebReply take_call(const http::WebRequest& request);
  http::WebReply take_upload(const http::WebRequest& request);
  void enqueue(const Identity& sender, const std::string& address, std::string_view packed);
  http::WebReply send_net(const http::WebRequest& request);
  std::string status();
  http::WebReply metrics();

  Bus& bus_;
  const HostSettings settings_;
  NetCache nets_;

  std::mutex mutex_;
  std::map<std::string, KnownWorker> workers_;  // By their tokens' hashes.
  // Each costs a question to the coordinator.
  TokenBucket unknown_tokens_{200, 2000};
  http::AddressBudgets unknown_tokens_of_address_{5, 100};
  // Each costs several audits. This is enough for eight machines at one address.
  http::AddressBudgets new_strangers_uploads_{8 / settings_.lease.call_interval(), 50};

  std::mutex status_mutex_;
  std::string status_;
  Stopwatch status_age_;

  std::atomic<std::int64_t> requests_ = 0;
  std::atomic<std::int64_t> refusals_ = 0;
  std::atomic<std::int64_t> upload_bytes_ = 0;
};

}  // namespace kiai::hosting
