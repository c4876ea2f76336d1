// What volunteers talk to. It learns who they are, limits their rate, and names their uploads for
// the queue; all that it holds are caches, so there may be any number. Safe from any thread.
#pragma once

#include <atomic>

#include "base/threads/pacing.h"
#include "hosting/protocol/messages.h"
#include "hosting/protocol/net_cache.h"
#include "http/server.h"

namespace kiai::hosting {

class Gateway {
 public:
  Gateway(Bus& bus, const HostSettings& rules) : bus_(bus), rules_(rules), nets_(bus) {}

  // They refer to this object. docs/hosting.md lists them.
  http::Routes routes();

 private:
  struct KnownWorker {
    Identity identity;
    Stopwatch age;
    TokenBucket requests;
  };

  // Each of these two throws unless the token's holder may work, and may ask again already.
  Identity admit(const std::string& token_hash);
  Identity remember(const std::string& token_hash, const Identity& identity);

  http::WebReply take_call(const http::WebRequest& request);
  http::WebReply take_upload(const http::WebRequest& request);
  void enqueue(const Identity& sender, std::string_view packed);
  http::WebReply send_net(const http::WebRequest& request);
  std::string status();
  http::WebReply metrics();

  Bus& bus_;
  const HostSettings rules_;
  NetCache nets_;

  std::mutex mutex_;
  std::map<std::string, KnownWorker> workers_;  // By their tokens' hashes.
  TokenBucket strangers_{200, 2000};            // Tokens that it has not seen cost the coordinator.

  std::mutex status_mutex_;
  std::string status_;
  Stopwatch status_age_;

  std::atomic<std::int64_t> requests_ = 0;
  std::atomic<std::int64_t> refusals_ = 0;
  std::atomic<std::int64_t> upload_bytes_ = 0;
};

}  // namespace kiai::hosting
