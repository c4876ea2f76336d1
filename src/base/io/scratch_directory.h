#pragma once

#include "base/io/files.h"

namespace kiai {

// A new empty directory under TMPDIR, removed with its content on destruction.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace kiai
