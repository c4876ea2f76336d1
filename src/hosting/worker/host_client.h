// A worker's requests to its host. They throw Unavailable for what may pass, and Error with the
// host's words if it turns the worker away.
#pragma once

#include "base/io/files.h"
#include "hosting/protocol/invite.h"
#include "hosting/protocol/messages.h"

namespace kiai::hosting {

class HostClient {
 public:
  explicit HostClient(Invite invite, std::optional<http::ServerAddress> mirror = {})
      : invite_(std::move(invite)), mirror_(std::move(mirror)) {}

  // The offer's numbers and hashes are within bounds. An upload may come along, which spares the
  // host a TLS handshake: that costs more than checking ten games.
  CallReply call(const Call& call, std::string_view packed = {}) const;
  void upload(std::string packed) const;

  // The bytes with that hash. `folder` keeps the last few nets, and a download that broke off.
  // Nothing if the run no longer has it.
  std::optional<std::string> net(const std::string& hash, const Path& folder) const;

 private:
  std::string post(const char* route, std::string body) const;

  Invite invite_;
  std::optional<http::ServerAddress> mirror_;  // Asked for nets first. It never sees the token.
};

}  // namespace kiai::hosting
