// The board sizes that self-play uses beside its main one.
#pragma once

#include <vector>

#include "go/types.h"

namespace kiai {
class Options;
}

namespace kiai::selfplay {

struct BoardShare {
  go::BoardSize size;
  double share = 0;  // Of all games.
};

struct BoardMix {
  std::vector<BoardShare> others;

  // `main` first, with the share that the others leave, which may be 0.
  std::vector<BoardShare> with(go::BoardSize main) const;

  void declare(Options& options);
  void check(go::BoardSize main) const;
};

}  // namespace kiai::selfplay
