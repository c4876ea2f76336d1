// What kiai needs of the user's desktop.
#pragma once

#include <optional>
#include <string>

#include "base/os/descriptor.h"

namespace kiai {

// Where the user's system wants kiai to keep the user's own work. It need not exist yet. Empty
// without a home directory.
std::optional<Path> data_folder();

// Asks the user's browser to show `url`, if there is a screen. Other users never see the address,
// so it may hold a secret. Returns a file to delete once the browser has started, or an empty path.
Path open_in_browser(const std::string& url);

}  // namespace kiai
