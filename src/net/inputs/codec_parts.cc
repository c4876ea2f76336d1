#include "net/inputs/codec_parts.h"

#include <algorithm>
#include <cmath>

#include "go/counting/scoring.h"

namespace kiai::net {

float mover_komi(const go::Position& position) {
  return (position.rules().komi + position.white_bonus()) * -go::sign_of(position.to_move());
}

bool hides_history(const go::Position& position, const NetHints& hints,
                   bool pass_alive_as_if_suicide) {
  if (!position.pass_would_end_game()) return false;
  if (hints.hide_ending_pass || position.pass_would_be_friendly()) return true;
  if (!hints.hide_losing_pass) return false;
  const int black_lead = go::final_area(position, pass_alive_as_if_suicide).black_lead();
  return black_lead * go::sign_of(position.to_move()) + mover_komi(position) <= 0;
}

std::span<const go::Point> leela_symmetry(const go::Geometry& geometry, int symmetry) {
  return geometry.symmetry((symmetry & 4) != 0 ? symmetry ^ 3 : symmetry);
}

float softplus(float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); }

}  // namespace kiai::net
