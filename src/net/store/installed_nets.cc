#include "net/store/installed_nets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "net/formats/net_file.h"
#include "net/formats/readers.h"
#include "net/model/named_nets.h"
#include "net/store/net_folders.h"

namespace kiai::net {
namespace {

// KaTrain downloads to the first, and KataGo to the second.
bool is_named_as_unfinished(std::string_view file_name) {
  return file_name.ends_with(".part") || file_name.find(".tmp.") != std::string_view::npos ||
         file_name.ends_with(kUnfinishedSuffix);
}

// Copies of a published net are common. Other nets of one shape can have its name and size too.
Path only_net_among(const std::vector<InstalledNet>& nets, std::string_view name) {
  const InstalledNet& first = nets.front();
  const auto is_copy = [&](const InstalledNet& net) {
    if (net.name != first.name || net.bytes != first.bytes) return false;
    return net.file == first.file ||
           read_file(net.file, kMaxNetBytes) == read_file(first.file, kMaxNetBytes);
  };
  if (std::ranges::all_of(nets, is_copy)) return first.file;
  std::string files;
  for (const InstalledNet& net : nets) files += "\n  " + printable(net.file.string());
  throw UsageError(
      fmt::format("{} fits several nets; give more of its name, or its path:{}", name, files));
}

}  // namespace

std::vector<InstalledNet> installed_nets() {
  std::vector<InstalledNet> nets;
  std::set<Path> seen_folders;
  for (const auto& [folder, keeper] : net_folders()) {
    std::error_code unreadable;
    if (!seen_folders.insert(std::filesystem::canonical(folder, unreadable)).second) continue;
    for (const Path& file : visible_entries(folder)) {
      const std::string file_name = file.filename().string();
      // It fails for all but regular files, so no pipe is opened.
      const std::uintmax_t bytes = std::filesystem::file_size(file, unreadable);
      if (unreadable || is_named_as_unfinished(file_name) || !starts_like_net(file)) continue;
      nets.push_back({std::string(without_net_ending(file_name)), file, keeper, bytes});
    }
  }
  return nets;
}

std::string_view without_net_ending(std::string_view file_name) {
  for (const std::string_view ending : {".gz", ".bin", ".txt", ".safetensors"}) {
    if (to_lower(file_name).ends_with(ending)) file_name.remove_suffix(ending.size());
  }
  return file_name;
}

bool is_part_of_name(std::string_view part, std::string_view name) {
  const auto between_dashes = [](std::string_view words) { return '-' + to_lower(words) + '-'; };
  return !part.empty() && between_dashes(name).find(between_dashes(part)) != std::string::npos;
}

Path find_installed_net(std::string_view name) {
  std::vector<InstalledNet> with_that_name;
  std::vector<InstalledNet> with_that_part;
  for (const InstalledNet& net : installed_nets()) {
    if (net.name == name || net.file.filename().string() == name) with_that_name.push_back(net);
    if (is_part_of_name(name, net.name)) with_that_part.push_back(net);
  }
  // kiai has checked its own copy, and another program's may be cut off.
  const auto is_foreign = [](const InstalledNet& net) { return net.keeper != kOwnKeeper; };
  if (!std::ranges::all_of(with_that_name, is_foreign)) std::erase_if(with_that_name, is_foreign);
  if (!with_that_name.empty()) return only_net_among(with_that_name, name);
  return with_that_part.empty() ? Path() : only_net_among(with_that_part, name);
}

std::string locate_net(const std::string& name) {
  std::error_code unreadable;
  if (name.empty() || is_built_in_net(name) || Path(name).has_parent_path() ||
      std::filesystem::exists(std::filesystem::symlink_status(name, unreadable))) {
    return name;
  }
  const Path file = find_installed_net(name);
  return file.empty() ? name : file.string();
}

}  // namespace kiai::net
