// The web app: the pages of web/, and the routes behind them. docs/web.md describes it.
#pragma once

#include <memory>
#include <optional>

#include "backend/config.h"
#include "http/server.h"
#include "web_api/web_sources.h"

namespace kiai::web_api {

struct WebAppConfig {
  http::Endpoint endpoint;
  // The public gets the dashboard alone, and no route that searches.
  http::Audience audience = http::Audience::kOwner;
  std::optional<Path> directory;  // A run, an experiment, or a folder of them.
  RunAdvisor advisor;
  // This program trains that run, so open pages are sent its last state when the app is destroyed.
  bool ends_with_run = false;
  // What to type to serve the same pages again on that port. Leave it out for the public.
  std::function<std::string(int port)> restart_command;
  // Only for the public: a static site of kiai, at which the dashboard offers to play the run's
  // nets.
  std::string site;
  // The next five are only for the owner.
  std::string token;  // Each request but those for the pages' own files must carry it.
  Path library;
  std::vector<std::string> nets;  // Offered beside those that are installed, and those of the runs.
  EngineLoader load_engine;
  struct {
    std::string server;
    backend::BackendConfig device;
  } published_nets;
  http::Routes more_routes;
  std::size_t max_upload_bytes = kMaxUploadBytes;
};

// Throws, and says what to install, if this program was built without the pages.
void require_web_pages();

class WebApp {
 public:
  // Serves, on threads of its own, until it is destroyed. Throws if it cannot listen.
  explicit WebApp(WebAppConfig config);
  ~WebApp();

  // With the owner's token.
  std::string url() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace kiai::web_api
