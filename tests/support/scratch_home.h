#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

#include "base/io/scratch_directory.h"

namespace kiai::test {

// While it lives, this process and its children have an empty home, no packages of their own, no
// default net and no proxy.
class ScratchHome {
 public:
  ScratchHome() {
    set("HOME", path().string());
    set("no_proxy", "*");
    for (const char* name : {"XDG_STATE_HOME", "XDG_DATA_HOME", "KIAI_DEFAULT_NET", "VIRTUAL_ENV",
                             "CONDA_PREFIX", "HOMEBREW_PREFIX"}) {
      set(name, std::nullopt);
    }
  }
  ~ScratchHome() {
    for (const auto& [name, value] : usual_) put(name, value);
  }

  const Path& path() const { return directory_.path(); }
  Path nets() const { return path() / ".local/state/kiai/nets"; }

  // Returns the file, which is relative to the home.
  Path write(const Path& file, std::string_view bytes) const {
    make_directory((path() / file).parent_path());
    write_file_atomically(path() / file, bytes);
    return path() / file;
  }

  // Sets an environment variable, or removes it.
  void set(const std::string& name, const std::optional<std::string>& value) {
    const char* usual = std::getenv(name.c_str());
    usual_.emplace(name, usual == nullptr ? std::nullopt : std::optional<std::string>(usual));
    put(name, value);
  }

 private:
  static void put(const std::string& name, const std::optional<std::string>& value) {
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  }

  ScratchDirectory directory_;
  std::map<std::string, std::optional<std::string>> usual_;
};

}  // namespace kiai::test
