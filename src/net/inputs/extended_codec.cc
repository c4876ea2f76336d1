#include "net/inputs/extended_codec.h"

#include <algorithm>

#include "go/tactics/benson.h"
#include "go/tactics/ladder.h"
#include "net/inputs/codec_parts.h"

namespace kiai::net::extended {
namespace {

void add_tactics(const go::Position& position, int symmetry, NetInput input) {
  const go::Board& board = position.board();
  const go::Color mover = position.to_move();
  const std::span<const go::Point> turned = board.geometry().symmetry(symmetry);
  const auto mark = [&](go::Point point, Plane plane) {
    input.points[turned[point]] |= 1U << plane;
  };
  const auto mark_all = [&](const go::PointSet& points, Plane plane) {
    points.for_each([&](go::Point point) { mark(point, plane); });
  };

  const go::Ladders ladders = go::read_ladders(board, position.ko_point());
  mark_all(ladders.stones, kLaddered);
  mark_all(ladders.starts(mover), kStartsLadder);
  const bool suicide = position.rules().suicide;
  mark_all(go::pass_alive_points(board, mover, suicide), kOwnPassAlive);
  mark_all(go::pass_alive_points(board, go::opponent(mover), suicide), kEnemyPassAlive);

  if (position.phase() == 0) return;
  const bool are_stones_free = position.phase() == go::Encore::kLastPhase;
  for (go::Point point = 0; point < board.area(); ++point) {
    if (position.is_recapture_blocked(point)) mark(point, kRecaptureBlocked);
    if (are_stones_free && board.at(point) != go::Color::kEmpty &&
        board.at(point) != position.stone_at_phase_two(point)) {
      mark(point, kFreeStone);
    }
  }
}

void set_rules(const go::Position& position, std::span<float> globals) {
  const go::Rules& rules = position.rules();
  const int area = position.board().area();
  const auto reach = static_cast<float>(area + 1);
  const float komi = std::clamp(mover_komi(position), -reach, reach);
  globals[native::kKomi] = komi / native::kKomiScale;
  globals[native::kKomiParity] = position.is_in_last_phase() ? komi_parity(komi, area) : 0;
  const auto set = [&](Global global, bool holds) { globals[global] = holds ? 1 : 0; };
  set(kSimpleKo, rules.ko == go::KoRule::kSimple);
  set(kSituationalKo, rules.ko == go::KoRule::kSituational);
  set(kSuicide, rules.suicide);
  set(kTerritory, rules.scoring == go::Scoring::kTerritory);
  set(kSekiTax, rules.tax != go::Tax::kNone);
  set(kGroupTax, rules.tax == go::Tax::kAll);
  set(kButton, position.button_available());
  set(kEncore, position.phase() > 0);
  set(kSecondEncore, position.phase() == go::Encore::kLastPhase);
}

class ExtendedCodec final : public Codec {
 public:
  std::string name() const override { return std::string(kName); }
  NetTraits traits() const override {
    return {.planes = kPlanes,
            .globals = kGlobals,
            .has_score = true,
            .has_ownership = true,
            .reads_rules = true};
  }
  bool fits(const Graph& graph) const override { return has_io(graph, kPlanes, kIoShape); }

  void encode(const go::Position& position, std::span<const go::Move> legal, int symmetry,
              const NetHints& hints, NetInput input) const override {
    const bool is_hidden = hides_history(position, hints);
    const int history = is_hidden ? 0 : std::min(position.history_length(), hints.history_limit);
    basic_->encode(position, legal, symmetry, {.history_limit = history}, input);
    add_tactics(position, symmetry, input);
    set_rules(position, input.globals);
    if (history == 0) input.globals[native::kAfterPass] = 0;
    input.globals[kPassEndsPhase] = !is_hidden && position.pass_would_end_phase() ? 1 : 0;
  }

  Prediction prediction(std::span<const float> row, Framing framing) const override {
    const std::span<const float> vector =
        row.subspan(native::kSpatialOutputs * framing.geometry->size().area());
    Prediction prediction = basic_->prediction(row, framing);
    prediction.lead = native::kScoreScale * vector[kLead];
    prediction.value_error = kValueErrorScale * softplus(vector[kValueError]);
    prediction.score_error = kScoreErrorScale * softplus(vector[kScoreError]);
    return prediction;
  }

  void policy_logits(std::span<const float> row, Framing framing, float optimism,
                     std::span<const go::Move> moves, std::span<float> logits) const override {
    basic_->policy_logits(row, framing, optimism, moves, logits);
  }

  void ownership(std::span<const float> row, Framing framing,
                 std::span<float> by_point) const override {
    basic_->ownership(row, framing, by_point);
  }

 private:
  std::shared_ptr<const Codec> basic_ = native::codec();
};

}  // namespace

std::shared_ptr<const Codec> codec() {
  static const auto instance = std::make_shared<ExtendedCodec>();
  return instance;
}

}  // namespace kiai::net::extended
