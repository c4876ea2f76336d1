#pragma once

#include <string>
#include <string_view>

#include "base/io/files.h"

namespace kiai::data {

// Writes games-000001.EXT and so on, each whole or not at all. Names that are taken, also by
// another process that writes there at the same time, are passed over.
class NumberedFiles {
 public:
  // The folder is created with its first file.
  NumberedFiles(Path folder, std::string extension);

  void add(std::string_view bytes);

 private:
  Path folder_;
  std::string extension_;
  int last_number_ = 0;
};

}  // namespace kiai::data
