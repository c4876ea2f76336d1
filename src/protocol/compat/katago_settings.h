// What a whole KataGo config means for our options: its keys one by one, and what KataGo concludes
// from several of them or from a missing one.
#pragma once

#include <string>
#include <vector>

#include "protocol/compat/katago_config.h"

namespace kiai::protocol {

struct ConfigLeftovers {
  std::vector<std::string> unused_keys;  // They ask for something that kiai does not do.
  Settings ignored_parameters;
};

// Throws UsageError, with the place, for a bad value.
ConfigLeftovers apply_katago_config(const KataGoConfig& config, const Options& options);

}  // namespace kiai::protocol
