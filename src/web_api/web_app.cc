#include "web_api/web_app.h"

#include <atomic>

#include "base/io/sha256.h"
#include "base/random.h"
#include "web_api/dashboard/run_ending.h"
#include "web_api/owner/app_thread.h"
#include "web_api/owner/local_nets.h"
#include "web_api/owner/net_fetcher.h"

namespace kiai::web_api {

// From cmake/Web.cmake.
std::string_view web_page();
std::string_view web_script();
std::string_view web_style();

namespace {

http::Routes::mapped_type embedded_route(std::string_view content, const char* type) {
  return [=](const http::WebRequest& /*request*/) {
    return http::WebReply{std::string(content), type};
  };
}

// A link to a download can carry the token only in its query. Hashes are compared, so the time that
// this takes tells nothing about the token.
void require_token(http::Routes& routes, const std::string& token) {
  for (auto& [name, handler] : routes) {
    handler = [answer = std::move(handler),
               wanted = sha256("Bearer " + token)](const http::WebRequest& request) {
      if (sha256(request.authorization) == wanted ||
          sha256("Bearer " + request.text("token")) == wanted) {
        return answer(request);
      }
      throw http::HttpError(403,
                            "open the address that kiai printed when it started, with its token");
    };
  }
}

// The static site is on another host, so its script needs leave to read a net.
void let_any_site_read(http::Routes::mapped_type& route) {
  route = [answer = std::move(route)](const http::WebRequest& request) {
    http::WebReply reply = answer(request);
    reply.headers["Access-Control-Allow-Origin"] = "*";
    return reply;
  };
}

}  // namespace

struct WebApp::Parts {
  explicit Parts(WebAppConfig config)
      : restart_command(std::move(config.restart_command)),
        token(std::move(config.token)),
        site(std::move(config.site)),
        port(config.endpoint.port) {
    http::Routes routes{
        {"GET /api/app", [this](const http::WebRequest& /*request*/) { return describe(); }}};
    if (config.directory) {
      routes.merge(dashboard.emplace(*config.directory, std::move(config.advisor)).routes());
      if (config.ends_with_run) launch = std::to_string(fresh_seed());
      if (!site.empty()) let_any_site_read(routes.at("GET /api/run/net"));
    }
    routes["GET /api/ending"] = [this](const http::WebRequest& request) {
      return http::WebReply{request.text("launch") == launch ? ending.wait() : "null"};
    };
    if (config.audience == http::Audience::kOwner) {
      nets.emplace(config.nets, std::move(config.load_engine), dashboard ? &*dashboard : nullptr);
      routes.merge(app.emplace(config.library, *nets).routes());
      routes.merge(
          fetcher.emplace(config.published_nets.server, config.published_nets.device).routes());
      require_token(routes, token);
    }
    routes["GET /"] = embedded_route(web_page(), "text/html; charset=utf-8");
    routes["GET /app.js"] = embedded_route(web_script(), "text/javascript; charset=utf-8");
    routes["GET /app.css"] = embedded_route(web_style(), "text/css; charset=utf-8");
    routes.merge(config.more_routes);
    server.emplace(std::move(routes), config.audience, config.endpoint, config.max_upload_bytes);
    port = server->endpoint().port;
  }

  ~Parts() {
    ending.announce([&] { return dump_json(dashboard->snapshot()); });
  }

  http::WebReply describe() {
    return json_reply({{"hasDirectory", dashboard.has_value()},
                       {"canSearch", app.has_value()},
                       {"site", site.empty() ? WebJson() : WebJson(site)},
                       {"launch", launch ? WebJson(*launch) : WebJson()},
                       {"command", restart_command ? WebJson(restart_command(port)) : WebJson()}});
  }

  const std::function<std::string(int)> restart_command;
  const std::string token;
  const std::string site;
  std::atomic<int> port;
  // A random id of this server, set only if it ends with its run. Pages send it back, so that they
  // do not wait for the end of a later server on the same port.
  std::optional<std::string> launch;
  RunEnding ending;
  std::optional<Dashboard> dashboard;
  std::optional<LocalNets> nets;
  std::optional<AppThread> app;
  std::optional<NetFetcher> fetcher;
  std::optional<http::HttpServer> server;  // Last, so that it stops first.
};

void require_web_pages() {
  if (!web_script().empty()) return;
  throw Error(
      "this kiai was built without its web app, which needs Node 18 or later and npm; install "
      "them, then build again with ./run.sh");
}

WebApp::WebApp(WebAppConfig config) : parts_(std::make_unique<Parts>(std::move(config))) {}

WebApp::~WebApp() = default;

std::string WebApp::url() const {
  return parts_->server->endpoint().url() +
         (parts_->token.empty() ? "" : "?token=" + parts_->token);
}

}  // namespace kiai::web_api
