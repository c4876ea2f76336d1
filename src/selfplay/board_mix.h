// The board sizes that self-play uses beside its main one.
#pragma once

#include <span>
#include <string>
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

// Those of `boards` that fit inside `main`, as a value of other-sizes.
std::string boards_within(go::BoardSize main, std::span<const BoardShare> boards);

struct BoardMix {
  std::vector<BoardShare> others;

  // `main` first, with the share that the others leave, which may be 0.
  std::vector<BoardShare> with(go::BoardSize main) const;

  void declare(Options& options);
  void check(go::BoardSize main) const;
};

}  // namespace kiai::selfplay
