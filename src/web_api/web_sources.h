// What the web app is given by the layers above it.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "data/run/run_index.h"
#include "search/pool/analysis.h"

namespace kiai::web_api {

inline constexpr std::size_t kMaxUploadBytes = 8 << 20;

// A warning about a run with these nets, or nothing.
using RunAdvisor = std::function<std::string(std::span<const data::NetEntry>)>;

// Copies share it, and keep it alive.
struct WebEngine {
  std::shared_ptr<search::AnalysisPool> pool;
  std::optional<backend::Model> human;
  bool has_built_in_net = false;  // As in ReviewSettings.
};

// Takes a net as the command line names it. Throws if it cannot be loaded.
using EngineLoader = std::function<WebEngine(const std::string& net)>;

}  // namespace kiai::web_api
