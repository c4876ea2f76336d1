// A file system of 64 MB, for tests that may mount one.
#pragma once

#include <sys/mount.h>

#include <algorithm>
#include <fstream>

#include "base/io/scratch_directory.h"

namespace kiai::test {

// Unmounted on destruction.
class SmallDisk {
 public:
  SmallDisk() : mounted_(::mount("tmpfs", path().c_str(), "tmpfs", 0, "size=64m") == 0) {}
  ~SmallDisk() { ::umount2(path().c_str(), MNT_DETACH); }

  bool is_mounted() const { return mounted_; }
  const Path& path() const { return directory_.path(); }

  void leave_free(std::uintmax_t bytes) const {
    std::filesystem::remove(path() / "filler");
    const std::uintmax_t free = std::filesystem::space(path()).available;
    std::ofstream(path() / "filler") << std::string(free - std::min(bytes, free), 'x');
  }

 private:
  ScratchDirectory directory_;
  bool mounted_;
};

}  // namespace kiai::test
