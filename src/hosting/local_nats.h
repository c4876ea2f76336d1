// The NATS server that a host starts for itself.
#pragma once

#include "hosting/supervisor.h"

namespace kiai::hosting {

// It listens on loopback, keeps its files in `folder`, and admits only those who know `url`.
struct LocalNats {
  explicit LocalNats(const Path& folder);

  Supervisor::Service service;
  std::string url;
};

// On the PATH, beside this program, or in /usr/sbin. Otherwise throws, and says how to get it.
Path find_nats_server();

}  // namespace kiai::hosting
