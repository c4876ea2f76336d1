#include "cli/training/web_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/os/desktop.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "train/loop/advice.h"

namespace kiai::cli {
namespace {

constexpr const char* kTokenVariable = "KIAI_UI_TOKEN";

app::Engine load_web_engine(EngineSetup setup, search::PoolLayout layout, const std::string& net) {
  setup.net = net;
  const auto engine = std::make_shared<LoadedEngine>(setup, layout);
  return {.identity = net::net_identity(net),
          .pool = std::shared_ptr<search::AnalysisPool>(engine, &engine->pool()),
          .human = engine->human(),
          .is_built_in = net::is_built_in_net(net)};
}

// A new one for each launch: while kiai is away, another user could take its port and be sent the
// old one by an open page.
std::string owners_token() {
  constexpr std::size_t kFewestLetters = 16;
  std::string token = path_in_environment(kTokenVariable).string();
  if (token.empty()) {
    Digest bytes{};
    fill_with_entropy(bytes);
    return to_hex(bytes).substr(0, 2 * kFewestLetters);
  }
  if (token.size() >= kFewestLetters &&
      std::ranges::all_of(token, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    return token;
  }
  throw UsageError(
      fmt::format("{} needs {} or more letters and digits", kTokenVariable, kFewestLetters));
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

Path library_folder() {
  if (const std::optional<Path> data = data_folder()) return *data / "games";
  throw Error("there is no home directory for the library of games; set HOME");
}

std::unique_ptr<web_api::WebApp> serve_to_owner(const OwnerPages& pages) {
  web_api::require_web_pages();
  web_api::WebAppConfig config{
      .endpoint = {.port = pages.port.value_or(kUsualUiPort)},
      .directory = pages.directory,
      .advisor = train::warning_about_stalling,
      .ends_with_run = pages.ends_with_run,
      .restart_command = [words = pages.command](int port) { return command_on_port(words, port); },
      .token = owners_token(),
      .library = library_folder(),
      .nets = {pages.setup.net},
      .load_engine = [setup = pages.setup, layout = pages.layout](
                         const std::string& net) { return load_web_engine(setup, layout, net); },
      .published_nets = {pages.net_server, pages.setup.backend}};
  config.nets.insert(config.nets.end(), pages.more_nets.begin(), pages.more_nets.end());
  try {
    return std::make_unique<web_api::WebApp>(config);
  } catch (const Error&) {
    if (pages.port) throw;
  }
  config.endpoint.port = 0;
  return std::make_unique<web_api::WebApp>(config);
}

std::unique_ptr<web_api::WebApp> serve_to_public(const Path& directory,
                                                 const http::Endpoint& endpoint,
                                                 const std::string& site) {
  web_api::require_web_pages();
  return std::make_unique<web_api::WebApp>(
      web_api::WebAppConfig{.endpoint = endpoint,
                            .audience = http::Audience::kPublic,
                            .directory = directory,
                            .advisor = train::warning_about_stalling,
                            .site = site});
}

void declare_site(Options& options, std::string& site) {
  const auto parse = [&site](std::string_view text) {
    site = text.substr(0, text.find('#'));
    return site.starts_with("https://") || site.starts_with("http://");
  };
  options.add(
      {"site", Option::Kind::kText, "an address that starts with https:// or http://",
       "A static site of kiai, where the public dashboard's visitors can play the run's nets",
       parse, [&site] { return site; }});
}

}  // namespace kiai::cli
