#include "net/codec.h"

namespace kiai {

Framing Framing::of(const Position& position, int symmetry) {
  const Rules& rules = position.rules();
  return {&position.board().geometry(), static_cast<std::uint8_t>(symmetry), position.to_move(),
          rules.ko == KoRule::kSimple || rules.scoring == Scoring::kTerritory};
}

}  // namespace kiai
