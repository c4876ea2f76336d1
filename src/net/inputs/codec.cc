#include "net/inputs/codec.h"

#include <algorithm>
#include <cmath>

namespace kiai::net {

Framing Framing::of(const go::Position& position, int symmetry) {
  const go::Rules& rules = position.rules();
  return {&position.board().geometry(), static_cast<std::uint8_t>(symmetry), position.to_move(),
          rules.ko == go::KoRule::kSimple || rules.scoring == go::Scoring::kTerritory};
}

bool has_io(const Graph& graph, int planes, IoShape io) {
  return graph.shape(kPlanesTensor).channels == planes && graph.io_shape() == io &&
         std::ranges::is_partitioned(graph.outputs(),
                                     [&](TensorId output) { return graph.shape(output).spatial; });
}

float komi_parity(float komi, int area) {
  const float shifted = komi - static_cast<float>(area % 2);
  const float phase = shifted - 2 * std::floor(shifted / 2);
  return phase < 0.5F ? phase : phase < 1.5F ? 1 - phase : phase - 2;
}

}  // namespace kiai::net
