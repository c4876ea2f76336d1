// A folder that is held open. What is written through it reaches this folder, even once it has been
// renamed and another has taken its name.
#pragma once

#include <string_view>

#include "base/io/files.h"

namespace kiai {

class OpenFolder {
 public:
  // Creates the folder if need be.
  explicit OpenFolder(const Path& path);

  const Path& path() const { return path_; }
  // Throws, and says where the folder is now, unless its path still leads to it.
  void require_unmoved() const;

  // Names are relative to the folder. `write` is as safe as `write_file_atomically`.
  void write(const Path& name, std::string_view bytes) const;
  void remove(const Path& name) const;
  Descriptor open(const Path& name, Access access) const { return {fixed_path_ / name, access}; }

 private:
  Path path_;
  Descriptor handle_;
  Path fixed_path_;  // Leads to the folder whatever its name.
};

}  // namespace kiai
