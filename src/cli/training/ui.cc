#include <fmt/format.h>

#include <cstdio>
#include <thread>

#include "base/log.h"
#include "base/os/desktop.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "base/text/markup.h"
#include "base/text/utf8.h"
#include "cli/published_list.h"
#include "cli/training/web_setup.h"
#include "go/records/find_games.h"
#include "library/store/library.h"
#include "net/store/installed_nets.h"
#include "web_api/dashboard/run_files.h"

namespace kiai::cli {
namespace {

constexpr double kSecondsForBrowser = 30;

// Returns the place in the app that shows them.
std::string add_to_library(std::span<const Path> files, const std::string& encoding) {
  library::Library library(library_folder());
  std::vector<library::Addition> games;
  for (const Path& file : files) {
    std::vector<std::string> failures;
    try {
      library::AddedFile added =
          library.add(read_file(file, go::kMaxGameFileBytes), encoding, 0, Seconds::max());
      games.insert(games.end(), added.games.begin(), added.games.end());
      failures = std::move(added.failures);
    } catch (const Error& error) {
      failures = {error.what()};
    }
    for (const std::string& failure : failures)
      log_line(printable(fmt::format("{}: {}", file.string(), failure)));
  }
  if (games.empty()) throw Error("none of these games can be opened");
  library.save_index();
  return games.size() == 1 ? "#game?id=" + address_text(games.front().id) : "#library";
}

class UiCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add({"[FILE...]", Option::Kind::kArgument, "a file or a folder",
                 "Games, or folders of them, to add to the library; or the folder of a run, an "
                 "experiment, or several",
                 [this](std::string_view text) { return !sources_.emplace_back(text).empty(); },
                 [] { return std::string(); }});
    declare_ui_port(options, "port", port_);
    options.add_text("public", public_host_, "an address of this machine, such as 0.0.0.0",
                     "Serve only the dashboard, read-only, to anyone who can reach that address");
    declare_site(options, site_);
    options.add_flag("browser", opens_browser_, "Open the app in your browser");
    declare_encoding(options, encoding_);
    setup_.declare_net_and_device(options);
    setup_.declare_human_net(options);
    options.add_list("more-net", more_nets_, "NET", "Another net to offer; may be repeated");
    engine::declare_layout(options, layout_);
    declare_net_server(options, net_server_);
  }

  void run(const Invocation& invocation) override {
    sort_sources();
    catch_interrupts();
    const std::unique_ptr<web_api::WebApp> app =
        public_host_.empty() ? serve_all(invocation) : serve_dashboard_only();
    const std::string url = app->url() + (files_.empty() ? "" : add_to_library(files_, encoding_));
    log_line("Open this address in a browser. Ctrl-C stops the app.");
    fmt::print("{}\n", url);
    (void)std::fflush(stdout);
    if (opens_browser_ && public_host_.empty()) show_in_browser(url);
    while (!interrupted()) std::this_thread::sleep_for(Seconds(0.1));
  }

 private:
  void sort_sources() {
    for (const Path& source : sources_) {
      if (!std::filesystem::exists(source)) {
        throw UsageError(fmt::format("there is no file or folder {}; name games, a run, or nothing",
                                     source.string()));
      }
      if (!std::filesystem::is_directory(source)) {
        files_.push_back(source);
      } else if (add_folder_of_games(source)) {
        continue;
      } else if (std::exchange(directory_, source)) {
        throw UsageError("name only one folder; a folder of runs shows them side by side");
      }
    }
  }

  // A folder with neither runs nor games may be about to get a run.
  bool add_folder_of_games(const Path& folder) {
    if (!public_host_.empty() || !web_api::list_runs(folder).runs.empty()) return false;
    const std::vector<go::FoundFile> games = go::find_game_files({&folder, 1}).files;
    for (const go::FoundFile& game : games) files_.push_back(game.path);
    return !games.empty();
  }

  static void show_in_browser(const std::string& url) {
    try {
      const Path page = open_in_browser(url);
      for (const Stopwatch watch;
           !page.empty() && watch.seconds() < kSecondsForBrowser && !interrupted();) {
        std::this_thread::sleep_for(Seconds(0.1));
      }
      std::error_code absent;
      std::filesystem::remove(page, absent);
    } catch (const Error& error) {
      log_line(fmt::format("Your browser was not opened: {}", error.what()));
    }
  }

  std::unique_ptr<web_api::WebApp> serve_all(const Invocation& invocation) {
    if (!site_.empty()) throw UsageError("--site is for the visitors of a --public dashboard");
    setup_.follow_default_net(invocation.given);
    // The pages load nets as they need them. But a wrong name should fail here, and a right one
    // must keep its meaning if more nets are installed meanwhile.
    const auto settle = [](std::string& name) {
      net::load_named_net(name = net::locate_net(name));
    };
    for (std::string& net : more_nets_) settle(net);
    if (!setup_.human_net.empty()) settle(setup_.human_net);
    settle(setup_.net);
    OwnerPages pages{.directory = directory_,
                     .port = port_,
                     .setup = setup_,
                     .more_nets = more_nets_,
                     .layout = layout_,
                     .net_server = net_server_};
    for (char** word = invocation.argv; *word != nullptr; ++word) pages.command.emplace_back(*word);
    return serve_to_owner(pages);
  }

  std::unique_ptr<web_api::WebApp> serve_dashboard_only() const {
    if (!directory_ || !files_.empty())
      throw UsageError("--public shows only a run; name its directory");
    return serve_to_public(*directory_, {public_host_, port_.value_or(kUsualUiPort)}, site_);
  }

  std::vector<Path> sources_;
  std::optional<Path> directory_;
  std::vector<Path> files_;
  std::optional<int> port_;
  std::string public_host_;
  std::string site_;
  bool opens_browser_ = true;
  std::string encoding_;
  EngineSetup setup_;
  std::vector<std::string> more_nets_;
  search::PoolLayout layout_;
  std::string net_server_ = download::kKataGoServer;
};

}  // namespace

std::unique_ptr<Command> make_ui_command() { return std::make_unique<UiCommand>(); }

}  // namespace kiai::cli
