#include <fmt/format.h>

#include <cstdio>
#include <thread>

#include "base/log.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "cli/training/web_setup.h"
#include "net/store/installed_nets.h"

namespace kiai::cli {
namespace {

class UiCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("[DIR]", directory_, "A run, an experiment, or a folder of them");
    declare_ui_port(options, "port", port_);
    options.add_text("public", public_host_, "an address of this machine, such as 0.0.0.0",
                     "Serve only the dashboard, read-only, to anyone who can reach that address");
    setup_.declare_net_and_device(options);
    setup_.declare_human_net(options);
    options.add_list("more-net", more_nets_, "NET", "Another net to offer; may be repeated");
  }

  void run(const Invocation& invocation) override {
    if (!directory_.empty() && !std::filesystem::is_directory(directory_)) {
      throw UsageError(
          fmt::format("{} is no directory; name a run, or nothing to play and review", directory_));
    }
    catch_interrupts();
    const std::unique_ptr<web_api::WebApp> app =
        public_host_.empty() ? serve_all(invocation) : serve_dashboard_only();
    log_line("Open this address in a browser. Ctrl-C stops the app.");
    fmt::print("{}\n", app->url());
    (void)std::fflush(stdout);
    while (!interrupted()) std::this_thread::sleep_for(Seconds(0.1));
  }

 private:
  std::unique_ptr<web_api::WebApp> serve_all(const Invocation& invocation) {
    setup_.follow_default_net(invocation.given);
    // The pages load nets as they need them. But a wrong name should fail here, and a right one
    // must keep its meaning if more nets are installed meanwhile.
    const auto settle = [](std::string& name) {
      net::load_named_net(name = net::locate_net(name));
    };
    for (std::string& net : more_nets_) settle(net);
    if (!setup_.human_net.empty()) settle(setup_.human_net);
    settle(setup_.net);
    OwnerPages pages{.port = port_, .setup = setup_, .more_nets = more_nets_};
    if (!directory_.empty()) pages.directory = directory_;
    for (char** word = invocation.argv; *word != nullptr; ++word) pages.command.emplace_back(*word);
    return serve_to_owner(pages);
  }

  std::unique_ptr<web_api::WebApp> serve_dashboard_only() const {
    if (directory_.empty()) throw UsageError("--public shows a run; name its directory");
    return serve_to_public(directory_, {public_host_, port_.value_or(kUsualUiPort)});
  }

  std::string directory_;
  std::optional<int> port_;
  std::string public_host_;
  EngineSetup setup_;
  std::vector<std::string> more_nets_;
};

}  // namespace

std::unique_ptr<Command> make_ui_command() { return std::make_unique<UiCommand>(); }

}  // namespace kiai::cli
