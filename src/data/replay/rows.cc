#include "data/replay/rows.h"

#include <algorithm>
#include <cmath>

#include "go/counting/scoring.h"
#include "go/tactics/life.h"
#include "net/inputs/native_codec.h"

namespace kiai::data {
namespace {

static_assert(net::native::kPlanes <= 16, "a row holds two bytes of planes");

using Values = std::array<float, Rows::kValueTargets>;
using Policy = std::span<const GameRecord::PolicyEntry>;

// Each turn's value targets: y = (1 - lambda) v + lambda y', ending in the result.
std::vector<Values> value_targets(const GameRecord& game) {
  const auto lambda_for = [&](float share_of_area) {
    return 1 - 1 / (1 + share_of_area * static_cast<float>(game.size.area()));
  };
  const Values lambdas{0.88F, lambda_for(0.016F), lambda_for(0.056F), lambda_for(0.176F)};
  const float black_outcome = go::outcome_of(game.black_lead);
  Values black_returns;
  black_returns.fill(black_outcome);

  std::vector<Values> targets(game.turns.size());
  for (std::size_t turn = game.turns.size(); turn-- > 0;) {
    const float sign = (turn % 2 == 0) == game.handicap.empty() ? 1 : -1;
    const float black_value = game.has_values ? sign * static_cast<float>(game.turns[turn].value) /
                                                    GameRecord::kValueScale
                                              : black_outcome;
    for (int i = 0; i < Rows::kValueTargets; ++i) {
      black_returns[i] = std::lerp(black_value, black_returns[i], lambdas[i]);
      targets[turn][i] = sign * black_returns[i];
    }
    targets[turn][0] = (targets[turn][0] + sign * black_outcome) / 2;
  }
  return targets;
}

// One row's place in the arrays.
struct RowWriter {
  int area;
  std::uint8_t* grids;
  float* scalars;

  std::uint8_t* grid(Rows::Grid which) const { return grids + which * (area + 1); }

  void write_inputs(const go::Position& position, const net::Codec& codec) const {
    go::MoveBuffer buffer;
    std::array<std::uint32_t, go::kMaxArea> planes;
    codec.encode(position, position.legal_moves(buffer), 0, {},
                 {planes, {scalars + Rows::kGlobals, net::native::kGlobals}});
    std::transform(planes.begin(), planes.begin() + area, grid(Rows::kPlanesLow),
                   [](std::uint32_t word) { return word & 0xff; });
    std::transform(planes.begin(), planes.begin() + area, grid(Rows::kPlanesHigh),
                   [](std::uint32_t word) { return word >> 8; });
  }

  void write_policy(Rows::Grid which, Policy policy) const {
    for (const auto [move, root_probability] : policy) {
      grid(which)[std::min<int>(move, area)] = root_probability;
    }
  }

  // A search value cannot tell a draw from an open game, so the result decides which it was.
  void write_values(const Values& values, bool drawn) const {
    float* next = scalars + Rows::kValues;
    for (const float value : values) {
      const float draw = drawn ? 1 - std::fabs(value) : 0;
      *next++ = (1 - draw + value) / 2;
      *next++ = (1 - draw - value) / 2;
      *next++ = draw;
    }
  }

  void write_ending(const go::Ownership& ownership, float black_lead, int sign) const {
    std::transform(ownership.begin(), ownership.begin() + area, grid(Rows::kOwnership),
                   [sign](go::Color owner) { return 1 + sign * go::sign_of(owner); });
    scalars[Rows::kIsCounted] = 1;
    scalars[Rows::kScore] = static_cast<float>(sign) * black_lead;
  }
};

}  // namespace

void Rows::append(const GameRecord& game) {
  if (game.size != size) throw Error("a stored game is on another board than the run's");
  const std::int64_t first_row = count();
  grids.resize(grids.size() + game.row_count() * grid_bytes(size));
  scalars.resize(scalars.size() + game.row_count() * kScalars);

  const std::vector<Values> values = value_targets(game);
  std::vector<std::pair<RowWriter, int>> written;
  written.reserve(game.turns.size());
  go::Position position = game.start();
  Policy rest = game.policies;
  for (std::size_t i = 0; i < game.turns.size(); ++i) {
    const GameRecord::Turn& turn = game.turns[i];
    const Policy policy = rest.first(turn.policy_size);
    rest = rest.subspan(turn.policy_size);
    for (int copy = 0; copy < turn.rows; ++copy) {
      const std::int64_t row = first_row + std::ssize(written);
      const RowWriter writer{size.area(), &grids[row * grid_bytes(size)], &scalars[row * kScalars]};
      writer.write_inputs(position, *codec);
      writer.write_policy(kPolicy, policy);
      if (i + 1 < game.turns.size()) {
        writer.write_policy(kNextPolicy, rest.first(game.turns[i + 1].policy_size));
      }
      writer.write_values(values[i], game.black_lead == 0);
      const int sign = go::sign_of(position.to_move());
      writer.scalars[kResult] = static_cast<float>(sign) * go::outcome_of(game.black_lead);
      written.emplace_back(writer, sign);
    }
    if (!position.is_legal(turn.move)) throw Error("a stored game holds an illegal move");
    position.play(turn.move);
  }

  if (!game.is_counted) return;
  const go::Ownership ownership = go::final_ownership(position);
  for (const auto& [writer, sign] : written) writer.write_ending(ownership, game.black_lead, sign);
}

}  // namespace kiai::data
