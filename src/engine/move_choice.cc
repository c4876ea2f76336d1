#include "engine/move_choice.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/handicap_play.h"

namespace kiai {
namespace {

float temperature_of(const Turn& turn, const PlaySettings& settings) {
  const float half_life =
      settings.temperature_half_life * std::sqrt(turn.position.board().area()) / kMaxSide;
  const float early_share = std::exp2(-static_cast<float>(turn.game.steps().size()) / half_life);
  return std::lerp(settings.temperature, settings.early_temperature, early_share);
}

// An index, or -1 if no weight is positive.
int draw_tempered(std::vector<float> weights, float temperature, Random& random) {
  const float most = weights.empty() ? 0 : std::ranges::max(weights);
  if (most <= 0) return -1;
  for (float& weight : weights) weight = std::pow(std::max(weight, 0.0F) / most, 1 / temperature);
  return random.weighted(weights);
}

constexpr float kColdestTemperature = 1e-3F;

}  // namespace

Move choose_move(const Turn& turn, const PlaySettings& settings, Random& random) {
  const AnalysisReport& report = turn.report;
  const float temperature = temperature_of(turn, settings);
  if (temperature < kColdestTemperature) return report.best_move;
  std::vector<float> merits(report.moves.size());
  std::ranges::transform(report.moves, merits.begin(), &MoveReport::merit);
  const int index = draw_tempered(std::move(merits), temperature, random);
  return index < 0 ? report.best_move : report.moves[index].move;
}

// Always playing the likeliest move would be far stronger than the profile.
Move choose_human_move(const Turn& turn, std::span<const float> policy,
                       const PlaySettings& settings, Random& random) {
  const float temperature = temperature_of(turn, settings);
  const int point = draw_tempered({policy.begin(), policy.begin() + turn.position.board().area()},
                                  temperature < kColdestTemperature ? 1 : temperature, random);
  return point < 0 ? kPass : static_cast<Move>(point);
}

bool is_hopeless(const Turn& turn, const PlaySettings& settings, std::optional<float> net_komi) {
  const Estimate& outlook = turn.outlook();
  if (!settings.resign || outlook.win_rate >= settings.resign_below) return false;

  // Early win rates mean little, above all for White in a handicap game.
  const bool is_white = turn.color() == Color::kWhite;
  const float earliest = settings.resign_after + (is_white ? head_start_of(turn.game) / 200 : 0);
  if (progress_of(turn.game) < std::min(earliest, std::max(settings.resign_after, 0.6F)))
    return false;

  if (turn.traits.has_score) {
    // The net expects good play, but a weak level's opponent may give away as much as it does.
    const float luck = settings.level.oversight * turn.position.board().area() / 2;
    const float head_start = is_white ? head_start_left(turn.game) : 0;
    return outlook.lead < -settings.resign_margin - head_start - luck;
  }
  // The net may despair only because it has the komi wrong.
  const float unseen_points =
      net_komi ? sign_of(turn.color()) * (*net_komi - white_compensation(turn.game)) : 0;
  return unseen_points <= 0.5F || progress_of(turn.game) > 0.9F;
}

}  // namespace kiai
