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
  // With a name, it joins an open run under it whenever the host does not know the token.
  explicit HostClient(const Invite& invite, std::optional<http::ServerAddress> mirror = {},
                      std::string name = {})
      : token_(invite.token),
        name_(std::move(name)),
        host_(std::make_shared<http::HttpClient>(invite.server)),
        mirror_(std::move(mirror)) {}

  // Checks that the reply's numbers and hashes are within bounds. An upload may come along as
  // `packed`, which saves a request.
  CallReply call(Call call, std::string_view packed = {}) const;
  void upload(const std::string& packed) const;

  // The bytes with that hash. `folder` keeps the last few nets, and a download that broke off.
  // Nothing if the run no longer has it.
  std::optional<std::string> net(const std::string& hash, const Path& folder) const;

 private:
  http::HttpAnswer send(const char* route, std::string body) const;
  std::string post(const char* route, const std::string& body) const;

  std::string token_;
  std::string name_;
  std::shared_ptr<http::HttpClient> host_;
  std::optional<http::ServerAddress> mirror_;  // Asked for nets first. It never sees the token.
};

}  // namespace kiai::hosting
