#include "mcts/edges.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace kiai::mcts {
namespace {

// exp(a + b) = exp(a) exp(b), so one small table for each byte of a shortfall replaces std::exp.
std::array<float, 256> shares_of_byte(float steps_each) noexcept {
  std::array<float, 256> shares{};
  for (std::size_t i = 0; i < shares.size(); ++i) {
    shares[i] = std::exp(static_cast<float>(i) * steps_each / -Edge::kStepsPerLogit);
  }
  return shares;
}

const std::array<float, 256> kHighShares = shares_of_byte(256);
const std::array<float, 256> kLowShares = shares_of_byte(1);

// Keeps eight maxima, because the compiler may not vectorise a loop over a single one.
float largest_of(std::span<const float> values) {
  std::array<float, 8> lanes{};
  lanes.fill(values.front());
  for (; values.size() >= lanes.size(); values = values.subspan(lanes.size())) {
    for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = std::max(lanes[i], values[i]);
  }
  for (const float value : values) lanes[0] = std::max(lanes[0], value);
  return std::ranges::max(lanes);
}

}  // namespace

float Edge::share() const { return kHighShares[shortfall >> 8] * kLowShares[shortfall & 255]; }

void make_edges(std::span<const Action> actions, std::span<const float> logits,
                std::span<Edge> edges) {
  const float best = largest_of(logits);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const float steps = std::min(65535.0F, (best - logits[i]) * Edge::kStepsPerLogit + 0.5F);
    edges[i] = {actions[i], static_cast<std::uint16_t>(steps)};
  }
}

float total_share(std::span<const Edge> edges) {
  float total = 0;
  for (const Edge edge : edges) total += edge.share();
  return total;
}

void rank_edges(std::span<Edge> edges) {
  const std::size_t last = std::min<std::size_t>(edges.size(), kRankedEdges) - 1;
  const auto lift = [&](std::size_t place) {
    for (; place > 0 && edges[place].shortfall < edges[place - 1].shortfall; --place) {
      std::swap(edges[place], edges[place - 1]);
    }
    return edges[last].shortfall;
  };
  if (edges.empty()) return;
  std::uint16_t bar = 0;
  for (std::size_t i = 0; i <= last; ++i) bar = lift(i);
  for (Edge& edge : edges.subspan(last + 1)) {
    if (edge.shortfall >= bar) [[likely]]
      continue;
    std::swap(edge, edges[last]);
    bar = lift(last);
  }
}

}  // namespace kiai::mcts
