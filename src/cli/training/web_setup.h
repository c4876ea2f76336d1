// How commands start the web app.
#pragma once

#include <memory>

#include "cli/engine_setup.h"
#include "download/published_net.h"
#include "web_api/web_app.h"

namespace kiai::cli {

// A browser keeps its settings for each port, so there is a usual one.
inline constexpr int kUsualUiPort = 8361;

// Declares `name`, a port that may be left to `serve_to_owner`.
void declare_ui_port(Options& options, const std::string& name, std::optional<int>& port);

struct OwnerPages {
  std::optional<Path> directory;
  std::optional<int> port;  // Without one, the usual one, or else any that is free.
  bool ends_with_run = false;
  std::vector<std::string> command;  // The words of a `kiai ui` that serves the same pages.
  EngineSetup setup;                 // Its net is offered first.
  std::vector<std::string> more_nets;
  search::PoolLayout layout;
  std::string net_server = download::kKataGoServer;
};

// Where the app keeps the user's games. Throws if there is no home directory.
Path library_folder();

// All the pages, on loopback. Throws if it cannot listen.
std::unique_ptr<web_api::WebApp> serve_to_owner(const OwnerPages& pages);

// The dashboard alone, read-only, for anyone who can reach `endpoint`. Throws if it cannot listen.
std::unique_ptr<web_api::WebApp> serve_to_public(const Path& directory,
                                                 const http::Endpoint& endpoint,
                                                 const std::string& site);

// Declares `site`, for a public dashboard.
void declare_site(Options& options, std::string& site);

}  // namespace kiai::cli
