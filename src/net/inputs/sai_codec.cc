#include "net/inputs/sai_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "net/inputs/codec_parts.h"
#include "net/inputs/leela_codec.h"

namespace kiai::net {
namespace {

constexpr int kSaiValueBits = 3;
constexpr int kSaiChainPlanes = 4;

// One position's planes, before they are turned.
class SaiPlanes {
 public:
  SaiPlanes(const SaiFormat& format, const go::Position& position, int history_limit)
      : format_(format), position_(position), area_(position.board().area()) {
    const int oldest = std::min({format.history - 1, position.move_count(), history_limit});
    for (int ago = 0; ago <= oldest; ++ago) {
      add_stones(ago);
      if (format.planes_per_board() == 2) continue;
      ago == 0 ? add_features(position.board(), ago)
               : add_features(position.board_before(ago), ago);
    }
  }

  std::uint32_t at(std::size_t point) const { return words_[point]; }

 private:
  void add_stones(int ago) {
    const go::Ownership stones = position_.stones_before(ago).value();
    for (int point = 0; point < area_; ++point) {
      if (stones[point] == go::Color::kEmpty) continue;
      words_[point] |= 1U << (stones[point] == position_.to_move() ? ago : format_.history + ago);
    }
  }

  void add_features(const go::Board& board, int ago) {
    int plane = 2 * format_.history + ago;
    if (format_.has(sai::kAtariBit)) {
      add_moves(board, ago, plane);
      plane += 2 * format_.history;
    }
    if (format_.has(sai::kLibertiesBit)) {
      set_chain_planes(board, plane, [&](go::Point chain) {
        return 15U << std::min(board.liberties(chain) - 1, kSaiChainPlanes) & 15U;
      });
      plane += kSaiChainPlanes * format_.history;
    }
    if (format_.has(sai::kChainSizeBit)) {
      set_chain_planes(board, plane, [&](go::Point chain) {
        int stones = 0;
        board.for_each_stone(chain, [&](go::Point) { ++stones; });
        return (1U << std::min(stones / 2, kSaiChainPlanes)) - 1;
      });
    }
  }

  // Whatever the rules, SAI shows simple ko and every suicide as illegal, and superko as legal.
  void add_moves(const go::Board& board, int ago, int plane) {
    const go::Color mover = ago % 2 == 0 ? position_.to_move() : go::opponent(position_.to_move());
    const go::Point ko = position_.ko_point_before(ago);
    const auto is_in_atari = [&](go::Point point) { return board.liberties(point) == 1; };
    for (go::Point point = 0; point < area_; ++point) {
      if (board.at(point) != go::Color::kEmpty || point == ko || board.is_suicide(point, mover)) {
        words_[point] |= 1U << plane;
      } else if (std::ranges::any_of(board.neighbors(point), is_in_atari)) {
        words_[point] |= 1U << (plane + format_.history);
      }
    }
  }

  // SAI starts each older board's four planes only one plane further on, so they overwrite three
  // of the newer board's.
  template <class Bits>
  void set_chain_planes(const go::Board& board, int plane, Bits bits_of) {
    for (int point = 0; point < area_; ++point) words_[point] &= ~(15U << plane);
    for (go::Point chain = 0; chain < area_; ++chain) {
      if (board.at(chain) == go::Color::kEmpty || board.chain_of(chain) != chain) continue;
      const std::uint32_t bits = bits_of(chain) << plane;
      board.for_each_stone(chain, [&](go::Point stone) { words_[stone] |= bits; });
    }
  }

  const SaiFormat& format_;
  const go::Position& position_;
  int area_;
  std::array<std::uint32_t, go::kMaxArea> words_{};
};

class SaiCodec final : public Codec {
 public:
  explicit SaiCodec(const SaiFormat& format)
      : format_(format), leela_(leela_codec(format.version & kSaiValueBits, format.side)) {}

  std::string name() const override {
    return fmt::format("{} version={} side={} history={} lead={:d}", sai::kName, format_.version,
                       format_.side, format_.history, format_.has_lead);
  }

  NetTraits traits() const override {
    return {.family = NetTraits::Family::kSai,
            .planes = format_.planes(),
            .globals = sai::kGlobals,
            .has_score = format_.has_lead,
            .only_size = go::BoardSize{format_.side, format_.side},
            .only_komi = format_.has_lead ? std::nullopt : std::optional(leela::kKomi)};
  }

  bool fits(const Graph& graph) const override {
    return has_io(graph, format_.planes(), {sai::kGlobals, 0, area() + (format_.has_lead ? 3 : 2)});
  }

  void encode(const go::Position& position, std::span<const go::Move> /*legal*/, int symmetry,
              const NetHints& hints, NetInput input) const override {
    const SaiPlanes planes(format_, position, hints.history_limit);
    const std::span<const go::Point> turned = leela_symmetry(position.board().geometry(), symmetry);
    for (std::size_t point = 0; point < turned.size(); ++point) {
      input.points[turned[point]] = planes.at(point);
    }
    const bool is_black = position.to_move() == go::Color::kBlack;
    input.globals[sai::kBlackToMove] = is_black ? 1 : 0;
    input.globals[sai::kWhiteToMove] = is_black ? 0 : 1;
    input.globals[sai::kMoverKomi] = mover_komi(position) / sai::kPointsPerUnit;
    input.globals[sai::kPolicyKomi] = is_black ? -position.rules().komi : position.rules().komi;
  }

  // The win rate is a sigmoid of the komi, so the final score has a logistic distribution.
  Prediction prediction(std::span<const float> row, Framing framing) const override {
    if (!format_.has_lead) return leela_->prediction(row, framing);
    constexpr float kMostLog = 30;  // An infinite sharpness times a lead of 0 would be no number.
    const auto points = static_cast<float>(area());
    const float lead = row[area() + 1] * sai::kPointsPerUnit;
    const float sharpness = std::exp(std::min(row[area() + 2], kMostLog)) * 10 / points;
    const float stdev =
        std::min(std::numbers::pi_v<float> * std::numbers::inv_sqrt3_v<float> / sharpness, points);
    const float win = 1 / (1 + std::exp(-sharpness * lead));
    return {.win = win,
            .loss = 1 - win,
            .score = lead,
            .score_square = lead * lead + stdev * stdev,
            .lead = lead,
            .sharpness = sharpness};
  }

  void policy_logits(std::span<const float> row, Framing framing, float optimism,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    leela_->policy_logits(row, framing, optimism, moves, logits);
  }

  void ownership(std::span<const float> row, Framing framing,
                 std::span<float> by_point) const override {
    leela_->ownership(row, framing, by_point);
  }

 private:
  int area() const { return format_.side * format_.side; }

  SaiFormat format_;
  std::shared_ptr<const Codec> leela_;  // Reads the outputs that SAI did not change.
};

}  // namespace

int SaiFormat::planes_per_board() const {
  return 2 + (has(sai::kAtariBit) ? 2 : 0) + (has(sai::kLibertiesBit) ? kSaiChainPlanes : 0) +
         (has(sai::kChainSizeBit) ? kSaiChainPlanes : 0);
}

void check_sai_version(int version) {
  // SAI reads the layers that show the policy the komi in this version alone.
  if (version == 1 + sai::kAtariBit + sai::kPolicyKomiBit) return;
  const int format = version & ~(sai::kAtariBit | sai::kLibertiesBit | sai::kChainSizeBit);
  if (format == 1 || format == 2) return;
  throw Error(fmt::format(
      "it has format {}, and kiai reads Leela Zero's formats 1 and 2, and those of SAI 0.18",
      version));
}

std::shared_ptr<const Codec> sai_codec(const SaiFormat& format) {
  check_sai_version(format.version);
  const int most = std::min(leela::kHistory, Graph::kMaxPlanes / format.planes_per_board());
  if (format.history < 1 || format.history > most) {
    throw Error(fmt::format("it takes {} boards of history, and in format {} kiai gives 1 to {}",
                            format.history, format.version, most));
  }
  if (format.has_lead && (format.version & kSaiValueBits) == 2) {
    throw Error("its format says that its value is Black's, but its value head gives a lead");
  }
  return std::make_shared<SaiCodec>(format);
}

}  // namespace kiai::net
