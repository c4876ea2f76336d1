// What the web app is given by the layers above it.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "app/nets.h"
#include "data/run/run_index.h"

namespace kiai::web_api {

inline constexpr std::size_t kMaxUploadBytes = 8 << 20;

// A warning about a run with these nets, or nothing.
using RunAdvisor = std::function<std::string(std::span<const data::NetEntry>)>;

// Takes a net as the command line names it, and leaves the engine's id and name empty. Throws if it
// cannot be loaded.
using EngineLoader = std::function<app::Engine(const std::string& net)>;

}  // namespace kiai::web_api
