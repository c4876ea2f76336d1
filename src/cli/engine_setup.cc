#include "cli/engine_setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/log.h"
#include "protocol/compat/katago_settings.h"

namespace kiai::cli {
namespace {

// A named card that fails is an error. But a config may come from a machine with another make of
// card or with none, and KataGo's other builds pass over its keys too.
engine::EngineNets load_on_chosen_device(const EngineSetup& setup) {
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
  options.add_text("human-net", human_net, "FILE", "A human-style KataGo net, beside the main one");
  options.add_list("config", config_files, "FILE", "A KataGo config; a later one wins");
  options.add_list("override-config", config_overrides, "KEY=VALUE,...",
                   "Keys of a KataGo config, which win over the files");
}

void EngineSetup::declare_net_and_device(Options& options) {
  net::declare_net(options, net);
  backend.declare(options);
  backend.declare_precision(options);
  options.add("cache-mb", cache_megabytes, {0, 65'536},
              "Megabytes of evaluations to remember; 0 for none");
}

Settings EngineSetup::configure(const Options& options, const Invocation& invocation) {
  protocol::KataGoConfig config;
  for (const std::string& file : config_files) config.add_file(file);
  for (const std::string& overrides : config_overrides) config.add_overrides(overrides);
  // These two on the command line replace more than one key.
  if (invocation.given.contains("rules"))
    config.add_overrides("rules=" + invocation.given.at("rules"));
  if (invocation.given.contains("threads")) {
    config.add_overrides("numSearchThreads=,numSearchThreadsPerAnalysisThread=");
  }
  protocol::ConfigLeftovers leftovers = protocol::apply_katago_config(config, options);
  if (!leftovers.unused_keys.empty()) {
    log_line(
        fmt::format("Warning: unused config keys: {}", fmt::join(leftovers.unused_keys, ", ")));
  }
  devices = protocol::choose_devices(config, backend, backend::opencl_devices);
  if (devices->otherwise.precision != backend.precision) {
    log_line("Using fp32 as asked, which runs through OpenCL or on the CPU, and not through CUDA");
  }
  for (const Option& option : options.all()) {
    const auto given = invocation.given.find(option.name);
    if (given != invocation.given.end()) options.set(option.name, given->second);
  }
  return std::move(leftovers.idle_parameters);
}

LoadedEngine::LoadedEngine(const EngineSetup& setup, search::PoolLayout layout)
    : nets_(load_on_chosen_device(setup)), pool_(nets_.main, layout) {}

std::string LoadedEngine::description() const {
  const search::PoolLayout layout = pool_.layout();
  return fmt::format("Net {} on {}; threads {}, batch {}", nets_.main.name,
                     nets_.backend->info().name, layout.threads, layout.batch);
}

void announce_start(const engine::EngineSettings& settings) {
  if (settings.dialect == engine::Dialect::kKiai) return;
  log_line(fmt::format("{}{}, answered by kiai " KIAI_VERSION ", is starting",
                       settings.dialect == engine::Dialect::kKataGo ? "KataGo v" : "Leela Zero ",
                       settings.reported_version()));
}

}  // namespace kiai::cli
