// An engine's nets, on the device that suits them. They serve any board that they can play on.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend/config.h"
#include "backend/model.h"

namespace kiai::engine {

struct EngineNets {
  // The names are as load_named_net takes them. Throws if a net cannot be loaded.
  EngineNets(const backend::BackendConfig& device, int cache_megabytes, const std::string& name,
             const std::string& human_name = {});

  std::unique_ptr<backend::Backend> backend;
  backend::Model main;
  std::optional<backend::Model> human;
};

}  // namespace kiai::engine
