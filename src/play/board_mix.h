// The board sizes that self-play uses beside its main one.
#pragma once

#include <vector>

#include "go/types.h"

namespace kiai {

class Options;

struct BoardShare {
  BoardSize size;
  double share = 0;  // Of all games.
};

struct BoardMix {
  std::vector<BoardShare> others;

  // `main` first, with the share that the others leave, which may be 0.
  std::vector<BoardShare> with(BoardSize main) const;

  void declare(Options& options);
  void check(BoardSize main) const;
};

}  // namespace kiai
