#pragma once

#include <string_view>

#include "base/io/files.h"

namespace kiai::match {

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

}  // namespace kiai::match
