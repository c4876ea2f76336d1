#include "cli/engine_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/log.h"
#include "base/os/system.h"
#include "net/store/default_net.h"
#include "net/store/installed_nets.h"
#include "protocol/compat/katago_settings.h"

namespace kiai::cli {
namespace {

// A named card that fails is an error. But a config may come from a machine with another make of
// card or with none, and KataGo's other builds ignore those keys too.
engine::EngineNets load_on_chosen_device(const EngineSetup& setup) {
  for (const std::string& warning : setup.warnings) log_line(warning);
  const auto load = [&](const backend::BackendConfig& device) {
    return engine::EngineNets(device, setup.cache_megabytes, setup.net, setup.human_net);
  };
  if (!setup.devices) return load(setup.backend);
  std::optional<std::string> fault;
  for (const backend::BackendConfig& device : setup.devices->named) {
    try {
      engine::EngineNets nets = load(device);
      if (fault) log_line(fmt::format("Using OpenCL, because {}", *fault));
      return nets;
    } catch (const backend::NoDevice&) {
      continue;
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (!fault) fault = error.what();
    }
  }
  if (fault) throw Error(*fault);
  if (setup.devices->names_cards) {
    log_line("Choosing another device, because the cards that were named cannot be reached here");
  }
  return load(setup.devices->otherwise);
}

}  // namespace

void EngineSetup::declare(Options& options) {
  declare_net_and_device(options);
  declare_human_net(options);
  declare_config(options);
}

void EngineSetup::declare_net_and_device(Options& options) {
  options.begin_group(engine::kDeviceGroup);
  net::declare_net(options, net);
  backend.declare(options);
  backend.declare_precision(options);
  engine::declare_cache(options, cache_megabytes);
}

void EngineSetup::declare_human_net(Options& options) {
  options.add_text("human-net", human_net, "NET",
                   "A KataGo net that imitates people, beside the main net");
}

void EngineSetup::declare_config(Options& options) {
  options.begin_group("KataGo's config");
  options.add_list("config", config_files, "FILE", "A config file; of several, the later wins");
  options.add_list("override-config", config_overrides, "KEY=VALUE,...",
                   "Keys of a config, which win over the files");
}

void EngineSetup::follow_default_net(const GivenOptions& given) {
  if (given.contains("net")) return;
  net = net::default_net();
  if (net != net::kBuiltInNet) log_line(fmt::format("Using your default net, {}", net));
}

Settings EngineSetup::configure(const Options& options, const GivenOptions& given) {
  protocol::KataGoConfig config;
  for (const std::string& file : config_files) config.add_file(file);
  for (const std::string& overrides : config_overrides) config.add_overrides(overrides);
  // These two on the command line replace more than one key.
  if (given.contains("rules")) {
    const std::string& rules = given.values.at("rules").back();
    if (go::parse_rules(rules)) config.add_overrides("rules=" + rules);
  }
  if (given.contains("threads")) {
    config.add_overrides("numSearchThreads=,numSearchThreadsPerAnalysisThread=");
  }
  protocol::ConfigLeftovers leftovers = protocol::apply_katago_config(config, options);
  if (!leftovers.unused_keys.empty()) {
    warnings.push_back(
        fmt::format("Warning: unused config keys: {}", fmt::join(leftovers.unused_keys, ", ")));
  }
  devices = protocol::choose_devices(config, backend, backend::opencl_devices);
  if (devices->otherwise.precision != backend.precision) {
    warnings.emplace_back(
        "Using fp32 as asked, which runs through OpenCL or on the CPU, and not through CUDA");
  }
  given.apply_to(options);
  return std::move(leftovers.ignored_parameters);
}

LoadedEngine::LoadedEngine(const EngineSetup& setup, search::PoolLayout layout)
    : nets_(load_on_chosen_device(setup)), pool_(nets_.main, layout) {}

std::string LoadedEngine::description() const {
  const search::PoolLayout layout = pool_.layout();
  return fmt::format("Net {} on {}; threads {}, batch {}", nets_.main.name,
                     nets_.backend->info().name, layout.threads, layout.batch);
}

void choose_default_net(const std::string& name) {
  net::set_default_net(name);
  log_line(fmt::format("review, ui and gtp now use {}", net::locate_net(name)));
  if (!path_in_environment(net::kDefaultNetVariable).empty()) {
    log_line(fmt::format("Warning: {} wins over it while it is set", net::kDefaultNetVariable));
  }
}

void announce_start(const engine::EngineSettings& settings) {
  if (settings.dialect == engine::Dialect::kKiai) return;
  log_line(fmt::format("{}{}, answered by kiai " KIAI_VERSION ", is starting",
                       settings.dialect == engine::Dialect::kKataGo ? "KataGo v" : "Leela Zero ",
                       settings.reported_version()));
}

}  // namespace kiai::cli
