// Where a gateway listens, and what invites say of that.
#pragma once

#include "hosting/coordinator/ledger.h"
#include "http/client.h"
#include "http/server.h"

namespace kiai::cli {

class HostAddress {
 public:
  void declare(Options& options);

  // Throws UsageError for options that contradict each other, or expose plain HTTP by accident.
  void check(const Path& run) const;

  // Settles the port, and makes a self-signed certificate if one is due.
  http::Endpoint endpoint(const Path& run) const;
  std::string public_url(const http::Endpoint& endpoint) const;
  // For `recorded_address` and the run's page. Returns the address to hand out.
  std::string record(const Path& run, const http::Endpoint& endpoint, bool is_open) const;

 private:
  std::string host_ = "127.0.0.1";
  int port_ = 8362;
  std::string url_;
  std::string contact_;
  std::string certificate_;
  std::string key_;
  bool is_self_signed_ = false;
  bool requires_tls_ = true;
};

// The address that `kiai serve` last had, or else its default one.
http::ServerAddress recorded_address(const hosting::Ledger& ledger);

}  // namespace kiai::cli
