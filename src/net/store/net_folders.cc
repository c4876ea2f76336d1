#include "net/store/net_folders.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/os/system.h"
#include "base/text/text.h"

namespace kiai::net {
namespace {

// Its first step may be `~` or `$VARIABLE`. A step that ends in `*` stands for every name that
// starts with the rest of it, in either case.
struct FolderPattern {
  std::string_view keeper;
  std::string_view steps;
};

constexpr auto kFolderPatterns = std::to_array<FolderPattern>({
    {"KaTrain", "~/.katrain"},
    {"KaTrain", "~/.katrain/katago_contribute/kata1/models"},
    {"KataGo", "~/.katago"},
    {"Leela Zero", "$XDG_DATA_HOME/leela-zero"},
    {"Leela Zero", "~/.local/share/leela-zero"},
    {"SAI", "~/.local/share/sai"},
});

// Where packages are installed, and where each keeps its nets below such a prefix.
constexpr auto kPackagePrefixes = std::to_array<std::string_view>({
    "$VIRTUAL_ENV",
    "$CONDA_PREFIX",
    "$HOMEBREW_PREFIX",
    "~/.local",
    "~/.local/share/pipx/venvs/katrain",
    "~/.local/pipx/venvs/katrain",
    "~/.local/share/uv/tools/katrain",
    "/usr/local",
    "/usr",
});
constexpr auto kBelowPrefix = std::to_array<FolderPattern>({
    {"KaTrain", "lib/python3*/site-packages/katrain/models"},
    {"KaTrain", "lib/python3*/dist-packages/katrain/models"},
    {"KataGo", "share/katago"},
    {"KataGo", "share/katago/networks"},
    {"KataGo", "var/katago/weights"},
});

// Lizzie, its forks and KaTrain for Windows are archives, which people unpack in these places. Some
// unpackers add a folder of their own.
constexpr auto kUnpackingPlaces =
    std::to_array<std::string_view>({"~", "~/Desktop", "~/Documents", "~/Downloads", "/opt"});
constexpr auto kBelowUnpackingPlace = std::to_array<FolderPattern>({
    {"Lizzie", "lizzie*"},
    {"Lizzie", "lizzie*/weights"},
    {"Lizzie", "lizzie*/lizzie*"},
    {"Lizzie", "lizzie*/lizzie*/weights"},
    {"KaTrain", "katrain*/_internal/katrain/models"},
    {"KaTrain", "katrain*/katrain*/_internal/katrain/models"},
});

// Empty if it starts with a variable that is not set.
Path with_variable_expanded(const Path& pattern) {
  const std::string first = pattern.begin()->string();
  if (first != "~" && !first.starts_with('$')) return pattern;
  Path start = path_in_environment(first == "~" ? "HOME" : first.substr(1).c_str());
  if (first == "~" && start.empty()) start = path_in_environment("USERPROFILE");
  return start.empty() ? start : start / pattern.lexically_relative(first);
}

// `steps` is relative to `start`, whose own name may hold any character.
void add_matching_folders(const Path& start, const Path& steps, std::string_view keeper,
                          std::vector<NetFolder>& folders) {
  std::error_code unreadable;
  if (!std::filesystem::is_directory(start, unreadable)) return;
  if (steps.empty() || steps == ".") {
    folders.push_back({absolute_path(start).lexically_normal(), keeper});
    return;
  }
  const std::string step = steps.begin()->string();
  const Path rest = steps.lexically_relative(step);
  if (!step.ends_with('*')) return add_matching_folders(start / step, rest, keeper, folders);
  for (const Path& entry : visible_entries(start)) {
    if (to_lower(entry.filename().string()).starts_with(step.substr(0, step.size() - 1))) {
      add_matching_folders(entry, rest, keeper, folders);
    }
  }
}

}  // namespace

Path own_net_folder() {
  if (const std::optional<Path> state = state_folder()) return *state / "nets";
  throw Error("there is no home directory to keep nets in; set XDG_STATE_HOME");
}

std::vector<NetFolder> net_folders() {
  std::vector<NetFolder> folders;
  if (state_folder()) add_matching_folders(own_net_folder(), {}, kOwnKeeper, folders);
  for (const auto& [keeper, steps] : kFolderPatterns) {
    add_matching_folders(with_variable_expanded(steps), {}, keeper, folders);
  }
  const auto add_below = [&](const auto& starts, const auto& patterns) {
    for (const std::string_view start : starts) {
      for (const auto& [keeper, steps] : patterns) {
        add_matching_folders(with_variable_expanded(start), steps, keeper, folders);
      }
    }
  };
  add_below(kPackagePrefixes, kBelowPrefix);
  add_below(kUnpackingPlaces, kBelowUnpackingPlace);
  return folders;
}

std::vector<Path> visible_entries(const Path& folder) {
  std::vector<Path> entries;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end;
       !unreadable && entry != end; entry.increment(unreadable)) {
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace kiai::net
