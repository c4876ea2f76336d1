#pragma once

#include <string>

#include "go/rules/game.h"

namespace kiai::go {

// Empty fields are left out.
struct SgfInfo {
  std::string black;
  std::string white;
  std::string result;
};

// SGF FF[4] in UTF-8. It has no blank line and no final newline, so it fits in a GTP reply.
std::string write_sgf(const Game& game, const SgfInfo& info = {});

}  // namespace kiai::go
