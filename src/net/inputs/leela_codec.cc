#include "net/inputs/leela_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "net/inputs/codec_parts.h"

namespace kiai::net {
namespace {

class LeelaCodec final : public Codec {
 public:
  LeelaCodec(int format, int side) : format_(format), side_(side) {}

  std::string name() const override {
    return fmt::format("{} format={} side={}", leela::kName, format_, side_);
  }

  NetTraits traits() const override {
    return {.family = NetTraits::Family::kLeelaZero,
            .planes = leela::kPlanes,
            .globals = leela::kGlobals,
            .takes_assumed_komi = values_for_mover(),
            .only_size = go::BoardSize{side_, side_},
            .only_komi = leela::kKomi};
  }

  bool fits(const Graph& graph) const override {
    return has_io(graph, leela::kPlanes, leela::io_shape(side_));
  }

  void encode(const go::Position& position, std::span<const go::Move> /*legal*/, int symmetry,
              const NetHints& hints, NetInput input) const override {
    const go::Color mover = position.to_move();
    std::array<std::uint8_t, go::kMaxArea> own{};
    std::array<std::uint8_t, go::kMaxArea> enemy{};
    const int oldest = std::min({leela::kHistory - 1, position.move_count(), hints.history_limit});
    for (int ago = oldest; ago >= 0; --ago) {
      const go::Ownership stones = position.stones_before(ago).value();
      for (int point = 0; point < go::kMaxArea; ++point) {
        own[point] = 2 * own[point] + static_cast<int>(stones[point] == mover);
        enemy[point] = 2 * enemy[point] + static_cast<int>(stones[point] == go::opponent(mover));
      }
    }
    const std::span<const go::Point> turned = leela_symmetry(position.board().geometry(), symmetry);
    for (std::size_t point = 0; point < turned.size(); ++point) {
      input.points[turned[point]] = own[point] | enemy[point] << leela::kHistory;
    }

    // All that the colour tells the net is who gets the komi, so a blend of the two stands for
    // another komi. That leaves a value for Black without a meaning.
    const float komi =
        values_for_mover() ? hints.assumed_komi.value_or(leela::kKomi) : leela::kKomi;
    const float blackness = 0.5F + komi * go::sign_of(mover) / (2 * leela::kKomi);
    input.globals[leela::kBlackToMove] = blackness;
    input.globals[leela::kWhiteToMove] = 1 - blackness;
  }

  Prediction prediction(std::span<const float> row, Framing framing) const override {
    const int sign = values_for_mover() ? 1 : go::sign_of(framing.to_move);
    const float value = std::tanh(row[side_ * side_ + 1]) * sign;
    return {.win = (1 + value) / 2, .loss = (1 - value) / 2};
  }

  void policy_logits(std::span<const float> row, Framing framing, float /*optimism*/,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    const std::span<const go::Point> turned = leela_symmetry(*framing.geometry, framing.symmetry);
    for (std::size_t i = 0; i < moves.size(); ++i) {
      logits[i] = row[moves[i] == go::kPass ? turned.size() : turned[moves[i]]];
    }
  }

  void ownership(std::span<const float> /*row*/, Framing /*framing*/,
                 std::span<float> by_point) const override {
    std::ranges::fill(by_point, 0.0F);
  }

 private:
  bool values_for_mover() const { return format_ == 1; }

  int format_;
  int side_;
};

}  // namespace

std::shared_ptr<const Codec> leela_codec(int format, int side) {
  if (format != 1 && format != 2) {
    throw Error(fmt::format("Leela Zero's format {} is not supported; use 1 or 2", format));
  }
  go::Geometry::of({side, side});  // Throws at an impossible size.
  return std::make_shared<LeelaCodec>(format, side);
}

}  // namespace kiai::net
