// A worker's requests to its host. They throw Unavailable for what may pass, and Error with the
// host's words if it turns the worker away.
#pragma once

#include "base/io/files.h"
#include "hosting/protocol/invite.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {

// One thread at a time. Copies share one connection.
class HostClient {
 public:
  explicit HostClient(const Invite& invite, std::optional<http::ServerAddress> mirror = {})
      : token_(invite.token),
        host_(std::make_shared<http::HttpClient>(invite.server)),
        mirror_(std::move(mirror)) {}

  // Checks that the reply's numbers and hashes are within bounds. An upload may come along as
  // `packed`, which saves a request.
  CallReply call(const Call& call, std::string_view packed = {}) const;
  void upload(std::string packed) const;

  // The bytes with that hash. `folder` keeps the last few nets, and a download that broke off.
  // Nothing if the run no longer has it.
  std::optional<std::string> net(const std::string& hash, const Path& folder) const;

 private:
  std::string post(const char* route, std::string body) const;

  std::string token_;
  std::shared_ptr<http::HttpClient> host_;
  std::optional<http::ServerAddress> mirror_;  // Asked for nets first. It never sees the token.
};

}  // namespace kiai::hosting
