#pragma once

#include <cstdlib>
#include <string>

#include "base/error.h"
#include "base/files.h"

namespace kiai::test {

// A new empty directory, removed with its content on destruction.
class TempDir {
 public:
  TempDir() {
    std::string name = std::filesystem::temp_directory_path() / "kiai-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw Error("cannot create " + name + ": " + last_system_error() + "; set TMPDIR");
    }
    path_ = name;
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace kiai::test
