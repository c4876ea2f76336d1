#pragma once

#include <string_view>

#include "base/files.h"

namespace kiai {

// Saves games as game-0001.sgf and so on, passing over the names that are taken.
class SgfFolder {
 public:
  // Creates the folder if it is missing.
  explicit SgfFolder(Path path);

  void add(std::string_view sgf);

 private:
  Path path_;
  int last_number_ = 0;
};

}  // namespace kiai
