#include "cli/engine_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/log.h"
#include "engine/katago_config.h"

namespace kiai {

void EngineSetup::declare(Options& options) {
  declare_net_and_device(options);
  options.add_text("human-net", human_net, "FILE", "A human-style KataGo net, beside the main one");
  options.add_list("config", config_files, "FILE", "A KataGo config; a later one wins");
  options.add_list("override-config", config_overrides, "KEY=VALUE,...",
                   "Keys of a KataGo config, which win over the files");
}

void EngineSetup::declare_net_and_device(Options& options) {
  declare_net(options, net);
  backend.declare(options);
  backend.declare_precision(options);
  options.add("cache-mb", cache_megabytes, {0, 65'536},
              "Megabytes of evaluations to remember; 0 for none");
}

void EngineSetup::configure(const Options& options, const Invocation& invocation) const {
  KataGoConfig config;
  for (const std::string& file : config_files) config.add_file(file);
  for (const std::string& overrides : config_overrides) config.add_overrides(overrides);
  const std::vector<std::string> unused = config.apply(options);
  if (!unused.empty()) {
    log_line(fmt::format("Warning: unused config keys: {}", fmt::join(unused, ", ")));
  }
  for (const Option& option : options.all()) {
    const auto given = invocation.given.find(option.name);
    if (given != invocation.given.end()) options.set(option.name, given->second);
  }
}

LoadedEngine::LoadedEngine(const EngineSetup& setup, PoolLayout layout)
    : nets_(setup.backend, setup.cache_megabytes, setup.net, setup.human_net),
      pool_(nets_.main, layout) {}

std::string LoadedEngine::description() const {
  const PoolLayout layout = pool_.layout();
  return fmt::format("Net {} on {}; threads {}, batch {}", nets_.main.name,
                     nets_.backend->info().name, layout.threads, layout.batch);
}

void announce_start(const EngineSettings& settings) {
  if (settings.dialect == Dialect::kKiai) return;
  log_line(fmt::format("{}{}, answered by kiai " KIAI_VERSION ", is starting",
                       settings.dialect == Dialect::kKataGo ? "KataGo v" : "Leela Zero ",
                       settings.reported_version()));
}

}  // namespace kiai
