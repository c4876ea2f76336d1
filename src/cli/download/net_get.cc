#include <fmt/format.h>

#include <optional>

#include "base/log.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "cli/progress_bar.h"
#include "cli/published_list.h"
#include "download/catalog.h"
#include "download/install.h"
#include "download/machine_speed.h"

namespace kiai::cli {
namespace {

Path install_with_progress_bar(const download::PublishedNet& net) {
  const auto whole = static_cast<double>(net.bytes);
  log_line(fmt::format("Getting {}, {:.1f} MB", net.name, whole / 1e6));
  std::optional<ProgressBar> bar;
  const auto show = [&](std::int64_t bytes) {
    const auto done = static_cast<double>(bytes);
    if (!bar && bytes > 0) log_line(fmt::format("Going on from {:.1f} MB", done / 1e6));
    if (!bar) bar.emplace(done / whole);
    bar->update(done / whole, fmt::format("{:.1f} of {:.1f} MB", done / 1e6, whole / 1e6));
  };
  return download::install(net, {.on_progress = show});
}

class NetGetCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("[NAME]", name_,
                         "A published net, or a part of its name such as b18c384nbt. Without "
                         "one, the strongest that this machine runs at a useful speed");
    options.add_flag("default", becomes_default_, "Make it the net of review, ui and gtp");
    source_.declare(options);
  }

  void run(const Invocation& /*invocation*/) override {
    download::Catalog catalog(source_.server);
    log_line(fmt::format("{}\n", download::kNetLicence));
    const Path file = name_.empty() ? install_most_suitable(catalog.best_of_each_shape())
                                    : install_with_progress_bar(catalog.find(name_));
    fmt::print("{}\n", printable(file.string()));
    if (becomes_default_) return choose_default_net(file.string());
    log_line(fmt::format("Use it with --net {0}\nor always, after: kiai net default {0}",
                         file.stem().stem().string()));
  }

 private:
  // KataGo may publish a new kind of net before kiai can read it.
  Path install_most_suitable(const std::vector<download::PublishedNet>& published) const {
    const auto speed = download::MachineSpeed::measure(source_.backend);
    for (const download::PublishedNet& net : in_order_of_preference(published, speed)) {
      log_line(fmt::format("{} should make about {} visits a second here", net.name,
                           format_count(speed.visits_a_second(net))));
      try {
        return install_with_progress_bar(net);
      } catch (const download::UnreadableNet& error) {
        log_line(fmt::format("Passing over it, as {}", error.what()));
      }
    }
    throw Error("this kiai can load none of the published nets; upgrade it");
  }

  std::string name_;
  bool becomes_default_ = false;
  NetSource source_;
};

}  // namespace

std::unique_ptr<Command> make_net_get_command() { return std::make_unique<NetGetCommand>(); }

}  // namespace kiai::cli
