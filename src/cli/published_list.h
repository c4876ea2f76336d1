// The half of `kiai net list` that needs the network, which the engine-only build lacks.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "backend/config.h"
#include "download/published_net.h"

namespace kiai::cli {

// Declares `server`.
void declare_net_server(Options& options, std::string& server);

// Where published nets come from, and the device whose speed chooses among them.
struct NetSource {
  std::string server = download::kKataGoServer;
  backend::BackendConfig backend;

  void declare(Options& options);
};

// The best of each shape, as docs/nets.md describes them. Null in the engine-only build.
nlohmann::ordered_json list_published_nets(const NetSource& source);

}  // namespace kiai::cli
