#include "net/inputs/native_codec.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numeric.h"

namespace kiai::net::native {
namespace {

constexpr std::uint32_t bit(int plane) { return 1U << plane; }

class NativeCodec final : public Codec {
 public:
  std::string name() const override { return std::string(kName); }
  NetTraits traits() const override {
    return {.planes = kPlanes, .globals = kGlobals, .has_score = true, .has_ownership = true};
  }
  bool fits(const Graph& graph) const override { return native::fits(graph); }

  void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
              const NetHints& hints, NetInput input) const override {
    native::encode(position, legal, symmetry, input);
    for (int plane = kLastMove + hints.history_limit; plane <= kThirdLastMove; ++plane) {
      for (std::uint32_t& planes : input.points) planes &= ~bit(plane);
    }
  }

  Prediction prediction(std::span<const float> row, Framing framing) const override {
    return Output(row, *framing.geometry, framing.symmetry).prediction();
  }

  void policy_logits(std::span<const float> row, Framing framing, float /*optimism*/,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    const Output output(row, *framing.geometry, framing.symmetry);
    for (std::size_t i = 0; i < moves.size(); ++i) logits[i] = output.policy_logit(moves[i]);
  }

  void ownership(std::span<const float> row, Framing framing,
                 std::span<float> by_point) const override {
    const Output output(row, *framing.geometry, framing.symmetry);
    for (std::size_t i = 0; i < by_point.size(); ++i) by_point[i] = output.ownership(i);
  }
};

}  // namespace

std::shared_ptr<const Codec> codec() {
  static const auto instance = std::make_shared<NativeCodec>();
  return instance;
}

bool fits(const Graph& graph) { return has_io(graph, kPlanes, kIoShape); }

void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
            NetInput input) {
  const go::Board& board = position.board();
  const std::span<const go::Point> turned = board.geometry().symmetry(symmetry);

  constexpr std::array<std::uint32_t, 5> kByLiberties{0, bit(kOneLiberty), bit(kTwoLiberties),
                                                      bit(kThreeLiberties), 0};
  std::array<std::uint32_t, 3> by_color{bit(kBanned), bit(kEnemyStone), bit(kEnemyStone)};
  by_color[static_cast<int>(position.to_move())] = bit(kOwnStone);
  for (go::Point point = 0; point < board.area(); ++point) {
    input.points[turned[point]] = bit(kOnBoard) | by_color[static_cast<int>(board.at(point))] |
                                  kByLiberties[std::min(board.liberties(point), 4)];
  }
  for (const go::Move move : legal) {
    if (move != go::kPass) input.points[turned[move]] &= ~bit(kBanned);
  }
  for (int ago = 0; ago <= kThirdLastMove - kLastMove; ++ago) {
    const go::Move move = position.recent_move(ago);
    if (move < go::kPass) input.points[turned[move]] |= bit(kLastMove + ago);
  }

  const auto reach = static_cast<float>(board.area() + 1);
  const float komi = std::clamp(
      position.rules().komi * static_cast<float>(-go::sign_of(position.to_move())), -reach, reach);
  input.globals[kKomi] = komi / kKomiScale;
  input.globals[kKomiParity] = komi_parity(komi, board.area());
  input.globals[kAfterPass] = position.recent_move(0) == go::kPass ? 1 : 0;
}

Prediction Output::prediction() const {
  std::array shares{scalar(kWinLogit), scalar(kLossLogit), scalar(kDrawLogit)};
  softmax(shares);
  return {shares[0], shares[1], shares[2], score(), score() * score(), score()};
}

float Output::ownership(go::Point point) const {
  return std::tanh(row_[kOwnershipLogit * turned_.size() + turned_[point]] / 2);
}

}  // namespace kiai::net::native
