// KataGo's setting keys, as other names for our options. Its config files, -override-config,
// overrideSettings and kata-set-param all come through here. Case does not matter in a key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"

namespace kiai {

// Sets the option that `key` stands for, from a value in KataGo's units. A key about KataGo's own
// machinery, such as its logs and devices, is accepted and does nothing. False for any other key
// that means nothing to `options`. Throws UsageError, changing nothing, for a bad value.
bool set_katago_key(const Options& options, std::string_view key, std::string_view value);

// Whether KataGo's kata-set-param takes `key`, though it stands for no option here.
bool is_ignored_katago_parameter(std::string_view key);

// In KataGo's units. Empty unless `key` stands for one of `options`.
std::optional<std::string> get_katago_key(const Options& options, std::string_view key);

// Those that stand for one of `options`.
std::vector<std::string_view> list_katago_keys(const Options& options);

}  // namespace kiai
