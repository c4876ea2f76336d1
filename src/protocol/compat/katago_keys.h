// KataGo's setting keys, as other names for our options. Its config files, -override-config,
// overrideSettings and kata-set-param all come through here. Case does not matter in a key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/options/options.h"

namespace kiai::protocol {

// Sets the option that `key` stands for, from a value in KataGo's units. False if it stands for
// none of `options`. Throws UsageError, changing nothing, for a bad value.
bool set_katago_key(const Options& options, std::string_view key, std::string_view value);

// In KataGo's units. Empty unless `key` stands for one of `options`.
std::optional<std::string> get_katago_key(const Options& options, std::string_view key);

// Those that stand for one of `options`.
std::vector<std::string_view> list_katago_keys(const Options& options);

}  // namespace kiai::protocol
