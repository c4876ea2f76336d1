// What the engine's commands do before their work: read KataGo's config, load the nets and start
// the search threads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/factory.h"
#include "cli/command.h"
#include "engine/engine_nets.h"
#include "engine/settings.h"
#include "net/model/named_nets.h"
#include "protocol/compat/katago_devices.h"

namespace kiai::cli {

struct EngineSetup {
  std::string net = net::kBuiltInNet;
  std::string human_net;
  std::vector<std::string> config_files;
  std::vector<std::string> config_overrides;
  backend::BackendConfig backend;
  std::optional<protocol::DeviceChoices> devices;  // From a config; they replace `backend`.
  int cache_megabytes = 256;
  std::vector<std::string> warnings;  // About the config. They are logged as the engine loads.

  void declare(Options& options);
  // The parts of that, for commands that need only some.
  void declare_net_and_device(Options& options);
  void declare_human_net(Options& options);
  void declare_config(Options& options);

  // Takes the user's default net, unless the command line names one.
  void follow_default_net(const GivenOptions& given);

  // Sets `options` and `devices` from the config, and then `options` from the command line, which
  // wins. This setup's own options must be set already. Returns the config's ignored parameters.
  Settings configure(const Options& options, const GivenOptions& given);
};

class LoadedEngine {
 public:
  // Throws if a net cannot be loaded.
  LoadedEngine(const EngineSetup& setup, search::PoolLayout layout);

  search::AnalysisPool& pool() { return pool_; }
  const std::optional<backend::Model>& human() const { return nets_.human; }

  // For stderr.
  std::string description() const;

 private:
  engine::EngineNets nets_;
  search::AnalysisPool pool_;
};

// Stores it as the default, and tells the user what follows from that.
void choose_default_net(const std::string& name);

// The first line on stderr, by which clients know the engine.
void announce_start(const engine::EngineSettings& settings);

}  // namespace kiai::cli
