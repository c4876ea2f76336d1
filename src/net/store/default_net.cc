#include "net/store/default_net.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/options/config_file.h"
#include "base/os/system.h"
#include "net/model/named_nets.h"
#include "net/store/installed_nets.h"
#include "net/store/net_folders.h"

namespace kiai::net {
namespace {

constexpr int kChoiceVersion = 1;
constexpr std::string_view kHowToChooseAgain =
    "Choose again with `kiai net default NAME`, where NAME may be builtin";

Path choice_file() { return own_net_folder().parent_path() / "default-net.toml"; }

std::string read_choice(const Path& file) {
  Settings choice = read_config_file(file);
  if (parse_number<int>(choice["version"]) > kChoiceVersion) {
    throw Error(fmt::format("{} is from a newer kiai", file.string()));
  }
  if (choice["net"].empty()) throw Error(fmt::format("{} names no net", file.string()));
  return choice["net"];
}

// The working directory has no say in what a stored choice means.
std::string locate_choice(const std::string& choice) {
  if (is_built_in_net(choice)) return choice;
  const Path file = own_net_folder() / choice;  // An absolute path replaces the folder.
  if (std::error_code unreadable; std::filesystem::is_regular_file(file, unreadable)) {
    return file.string();
  }
  throw Error(fmt::format("there is no file {}", file.string()));
}

std::string choice_of(const std::string& name) {
  const std::string located = locate_net(name);
  if (load_named_net(located).codec->traits().takes_profile) {
    throw UsageError(fmt::format(
        "{} imitates people, so it would misjudge games; give it with --human-net", name));
  }
  if (is_built_in_net(name)) return name;
  if (!std::filesystem::is_regular_file(located)) {
    throw UsageError(fmt::format("{} is no plain file, so it cannot be the default", name));
  }
  // One of kiai's own is stored without its folder, so that the home directory can move.
  const Path file = absolute_path(located);
  std::error_code absent;
  const bool is_own = std::filesystem::equivalent(file.parent_path(), own_net_folder(), absent);
  return (is_own ? file.filename() : file).string();
}

}  // namespace

std::string default_net() {
  if (const Path name = path_in_environment(kDefaultNetVariable); !name.empty()) {
    return locate_net(name.string());
  }
  std::error_code unreadable;
  if (!state_folder() || !std::filesystem::exists(choice_file(), unreadable)) return kBuiltInNet;
  try {
    return locate_choice(read_choice(choice_file()));
  } catch (const Error& error) {
    throw Error(
        fmt::format("cannot use your default net: {}. {}", error.what(), kHowToChooseAgain));
  }
}

void set_default_net(const std::string& name) {
  const std::string net_line =
      toml_line({.name = "net", .kind = Option::Kind::kText}, choice_of(name));
  const Path file = choice_file();
  make_directory(file.parent_path());
  const Descriptor lock = lock_folder(file.parent_path());
  write_file_atomically(file, fmt::format("version = {}\n{}", kChoiceVersion, net_line));
}

void hide_default_net_from_children() { set_environment(kDefaultNetVariable, kBuiltInNet); }

}  // namespace kiai::net
