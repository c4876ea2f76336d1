// Where kiai and other programs keep nets on this machine.
#pragma once

#include <string_view>
#include <vector>

#include "base/io/files.h"

namespace kiai::net {

inline constexpr std::string_view kOwnKeeper = "kiai";

// Where `kiai net get` puts nets. It need not exist yet. Throws if there is no home directory.
Path own_net_folder();

struct NetFolder {
  Path path;
  std::string_view keeper;  // The program that puts nets there.
};

// Those that exist, with kiai's own first.
std::vector<NetFolder> net_folders();

// Sorted, and without hidden entries. Empty if the folder cannot be read.
std::vector<Path> visible_entries(const Path& folder);

}  // namespace kiai::net
