// How strongly the engine plays: numbered levels for any net, and a human-style net's ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "net/inputs/human_profile.h"

namespace kiai {
class Options;
}

namespace kiai::engine {

class Session;

struct Level {
  std::string name;  // "3" or "5k": what `--level` takes.
  std::string description;
  std::int64_t visits = 0;  // The most a move; 0 leaves the engine's own limits.
  float miss_chance = 0;    // The chance of not seeing a move; see choose_noticed_move.
  std::optional<net::HumanProfile> profile;
};

// From "1", a beginner, up to full strength.
std::span<const Level> numbered_levels();
// From "20k" up to "9d". They need a session whose human_model() is not null.
std::span<const Level> rank_levels();

// Holds from the session's next decision. Analysis and scoring stay at full strength. Throws
// UsageError for an unknown name, and for a rank without a human-style net.
void set_level(Session& session, std::string_view name);

// Declares `level`.
void declare_level(Options& options, Level& level);

}  // namespace kiai::engine
