#include "cli/training/web_setup.h"

#include <algorithm>

#include "base/text/text.h"
#include "train/loop/advice.h"

namespace kiai::cli {
namespace {

web_api::WebEngine load_web_engine(EngineSetup setup, const std::string& net) {
  setup.net = net;
  const auto engine = std::make_shared<LoadedEngine>(setup, search::PoolLayout());
  return {.pool = std::shared_ptr<search::AnalysisPool>(engine, &engine->pool()),
          .human = engine->human(),
          .has_built_in_net = net::is_built_in_net(net)};
}

// `words` as a line for a shell, with that port in place of any that they name.
std::string command_on_port(const std::vector<std::string>& words, int port) {
  std::string line;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--port") {
      ++i;
    } else if (!words[i].starts_with("--port=")) {
      line += (line.empty() ? "" : " ") + shell_quote(words[i]);
    }
  }
  return port == kUsualUiPort ? line : line + " --port " + std::to_string(port);
}

}  // namespace

void declare_ui_port(Options& options, const std::string& name, std::optional<int>& port) {
  const auto parse = [&port](std::string_view text) {
    port = parse_number<std::uint16_t>(text);
    return port.has_value();
  };
  options.add(
      {name, Option::Kind::kNumber, "a port from 1 to 65535, or 0 for any that is free",
       "The web app's port. Without it, " + std::to_string(kUsualUiPort) + " if that is free",
       parse, [&port] { return port ? std::to_string(*port) : ""; }});
}

std::unique_ptr<web_api::WebApp> serve_to_owner(const OwnerPages& pages) {
  web_api::require_web_pages();
  web_api::WebAppConfig config{
      .endpoint = {.port = pages.port.value_or(kUsualUiPort)},
      .directory = pages.directory,
      .advisor = train::warning_about_stalling,
      .ends_with_run = pages.ends_with_run,
      .restart_command = [words = pages.command](int port) { return command_on_port(words, port); },
      .nets = {pages.setup.net},
      .load_engine =
          [setup = pages.setup](const std::string& net) { return load_web_engine(setup, net); }};
  config.nets.insert(config.nets.end(), pages.more_nets.begin(), pages.more_nets.end());
  if (std::ranges::count(config.nets, net::kBuiltInNet) == 0)
    config.nets.emplace_back(net::kBuiltInNet);
  try {
    return std::make_unique<web_api::WebApp>(config);
  } catch (const Error&) {
    if (pages.port) throw;
  }
  config.endpoint.port = 0;
  return std::make_unique<web_api::WebApp>(config);
}

std::unique_ptr<web_api::WebApp> serve_to_public(const Path& directory,
                                                 const http::Endpoint& endpoint) {
  web_api::require_web_pages();
  return std::make_unique<web_api::WebApp>(
      web_api::WebAppConfig{.endpoint = endpoint,
                            .audience = http::Audience::kPublic,
                            .directory = directory,
                            .advisor = train::warning_about_stalling});
}

}  // namespace kiai::cli
