// The nets on this machine, and the names by which users reach them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.h"

namespace kiai::net {

struct InstalledNet {
  std::string name;  // Its file's, without the ending.
  Path file;
  std::string_view keeper;  // "kiai", "KaTrain" and so on.
  std::uintmax_t bytes = 0;
};

// The files in net_folders() that start as a net does, with kiai's own first.
std::vector<InstalledNet> installed_nets();

// "NAME" for NAME.bin.gz, NAME.safetensors and the like.
std::string_view without_net_ending(std::string_view file_name);

// Whether `part` is one or more of the words that dashes divide `name` into, in either case. So
// b18c384nbt is a part of kata1-b18c384nbt-s9996604416-d4316597426, and b18 is not.
bool is_part_of_name(std::string_view part, std::string_view name);

// The file of the installed net with that name or file name, or else of the one with such a part.
// Empty if there is none. Throws if different nets fit, since a name that is stored in a script or
// a client must never come to mean another net unnoticed.
Path find_installed_net(std::string_view name);

// The path of the installed net that `name` stands for. A path that exists, a name such as
// `builtin`, and a name that fits no net all come back as they are. Throws as the above does.
std::string locate_net(const std::string& name);

}  // namespace kiai::net
