// To add a target, write its writer and give it a line in kKiaiTargets. Runs that began without it
// go on: its head starts at zero.
#include "data/replay/targets.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/options/options.h"
#include "go/counting/scoring.h"
#include "net/inputs/extended_codec.h"

namespace kiai::data {
namespace {

// As 255 sqrt(p).
bool write_policy_of_turn(const TargetCell& cell, int turn) {
  const ReplayedGame::Policy policy = cell.game.policy(turn);
  for (const auto [move, root_probability] : policy) {
    cell.grid[std::min<std::size_t>(move, cell.grid.size() - 1)] = root_probability;
  }
  return !policy.empty();
}

bool write_policy(const TargetCell& cell) { return write_policy_of_turn(cell, cell.turn); }
bool write_next_policy(const TargetCell& cell) { return write_policy_of_turn(cell, cell.turn + 1); }

// 1 for a win, -1 for a loss, 0 for a draw.
float result_of(const TargetCell& cell) {
  return static_cast<float>(cell.game.sign(cell.turn)) *
         go::outcome_of(cell.game.record().black_lead);
}

bool write_result(const TargetCell& cell) {
  const Labels::Chances* taught = cell.game.taught_chances(cell.turn);
  cell.scalars[0] = taught != nullptr ? taught->win - taught->loss : result_of(cell);
  return true;
}

// A search value cannot tell a draw from an open game, so the result decides which it was.
void write_win_loss_draw(const TargetCell& cell, float value, int first) {
  const float draw = cell.game.record().black_lead == 0 ? 1 - std::fabs(value) : 0;
  cell.scalars[first] = (1 - draw + value) / 2;
  cell.scalars[first + 1] = (1 - draw - value) / 2;
  cell.scalars[first + 2] = draw;
}

bool write_value(const TargetCell& cell) {
  if (const Labels::Chances* taught = cell.game.taught_chances(cell.turn)) {
    cell.scalars[0] = taught->win;
    cell.scalars[1] = taught->loss;
    cell.scalars[2] = std::max(1 - taught->win - taught->loss, 0.0F);
    return true;
  }
  const float searched = cell.game.returns(cell.turn)[0];
  write_win_loss_draw(cell, std::lerp(result_of(cell), searched, cell.search_value_share), 0);
  return true;
}

bool write_short_values(const TargetCell& cell) {
  // How a student's game went on says less than its teacher does.
  if (cell.game.taught_chances(cell.turn) != nullptr) return false;
  const ReplayedGame::Returns& returns = cell.game.returns(cell.turn);
  for (int i = 1; i < std::ssize(returns); ++i) write_win_loss_draw(cell, returns[i], 3 * (i - 1));
  return true;
}

// From 0 for the opponent's points to Labels::kFullyOwned for the mover's.
bool write_ownership(const TargetCell& cell) {
  constexpr int kNobodys = Labels::kFullyOwned / 2;
  const int sign = cell.game.sign(cell.turn);
  if (const auto taught = cell.game.taught_ownership(cell.turn); !taught.empty()) {
    std::ranges::transform(taught, cell.grid.begin(),
                           [sign](int blacks) { return kNobodys + sign * (blacks - kNobodys); });
    return true;
  }
  const std::optional<go::Ownership>& owners = cell.game.final_ownership();
  if (!owners) return false;
  std::transform(owners->begin(), owners->begin() + cell.game.record().size.area(),
                 cell.grid.begin(),
                 [sign](go::Color owner) { return kNobodys * (1 + sign * go::sign_of(owner)); });
  return true;
}

template <float Labels::Points::* kTaught>
bool write_points(const TargetCell& cell) {
  if (const Labels::Points* taught = cell.game.taught_points(cell.turn)) {
    cell.scalars[0] = taught->*kTaught;
    return true;
  }
  const std::optional<float> score = cell.game.score_return(cell.turn);
  cell.scalars[0] = score.value_or(0);
  return score.has_value();
}

constexpr auto kWriteScore = write_points<&Labels::Points::score>;
constexpr auto kWriteLead = write_points<&Labels::Points::lead>;

// Ownership, score and the next policy are from Wu, "Accelerating Self-Play Learning in Go" (2019).
// The soft policy, which teaches the net to rank moves that it will not play, and the short-term
// values are from later versions of KataGo.
constexpr std::array kKiaiTargets{
    Target{"policy", Head::kPlayed, write_policy, loss::MoveCrossEntropy{.power = 2}, 1},
    Target{"value", Head::kPlayed, write_value, loss::CrossEntropy{.classes = 3}, 1},
    Target{"ownership", Head::kPlayed, write_ownership,
           loss::PointCrossEntropy{.full = Labels::kFullyOwned}, 1.5F, "the final ownership"},
    // Users read the one score of such a net as its lead.
    Target{"score", Head::kPlayed, kWriteLead,
           loss::Huber{.scale = net::native::kScoreScale, .delta = 12}, 0.003F, "the final score"},
    Target{"next-policy", Head::kAuxiliary, write_next_policy, loss::MoveCrossEntropy{.power = 2},
           0.15F, "the opponent's next policy"},
    Target{"soft-policy", Head::kAuxiliary, write_policy, loss::MoveCrossEntropy{.power = 0.5F}, 1,
           "the policy's fourth root"},
    Target{"short-value", Head::kAuxiliary, write_short_values,
           loss::CrossEntropy{.classes = 3, .count = 3}, 0.5F, "each of three short-term values"},
};

// An extended net has these too.
constexpr std::array kExtendedTargets{
    Target{"lead", Head::kPlayed, kWriteLead,
           loss::Huber{.scale = net::native::kScoreScale, .delta = 3}, 0.004F,
           "an extended net's lead"},
    Target{"value-error", Head::kPlayed, nullptr,
           loss::ErrorOf{"value", net::extended::kValueErrorScale}, 0.1F,
           "an extended net's error in the value"},
    Target{"score-error", Head::kPlayed, nullptr,
           loss::ErrorOf{"score", net::extended::kScoreErrorScale}, 0.05F,
           "an extended net's error in the score"},
};

std::span<const Target> all_extended_targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> targets(kKiaiTargets.begin(), kKiaiTargets.end());
    std::ranges::find(targets, "score", &Target::name)->write = kWriteScore;
    targets.insert(std::ranges::find(targets, Head::kAuxiliary, &Target::head),
                   kExtendedTargets.begin(), kExtendedTargets.end());
    return targets;
  }();
  return all;
}

// Its output layers have no room for auxiliary heads.
constexpr std::array kLeelaZeroTargets{
    kKiaiTargets.front(),
    Target{"value", Head::kPlayed, write_result, loss::SquaredTanh{}, 1},
};

}  // namespace

net::OutputChannels Target::outputs() const {
  if (std::holds_alternative<loss::MoveCrossEntropy>(loss)) return {.spatial = 1, .vector = 1};
  if (std::holds_alternative<loss::PointCrossEntropy>(loss)) return {.spatial = 1};
  const auto* shares = std::get_if<loss::CrossEntropy>(&loss);
  return {.vector = shares != nullptr ? shares->classes * shares->count : 1};
}

std::span<const Target> targets_for(const net::Codec& codec) {
  const net::NetTraits::Family family = codec.traits().family;
  if (family == net::NetTraits::Family::kKiai) {
    return codec.traits().reads_rules ? all_extended_targets() : kKiaiTargets;
  }
  if (family == net::NetTraits::Family::kLeelaZero) return kLeelaZeroTargets;
  throw Error("kiai trains only its own nets and Leela Zero's");
}

std::span<const Target> targets_for_any(const net::Codec& codec) {
  const bool is_ours = codec.traits().family == net::NetTraits::Family::kKiai;
  return targets_for(is_ours ? codec : *net::extended::codec());
}

net::OutputChannels auxiliary_outputs(std::span<const Target> targets) {
  net::OutputChannels sum;
  for (const Target& target : targets) {
    if (target.head != Head::kAuxiliary) continue;
    sum.spatial += target.outputs().spatial;
    sum.vector += target.outputs().vector;
  }
  return sum;
}

std::map<std::string, float> TargetParams::default_weights() {
  std::map<std::string, float> defaults;
  for (const Target& target : all_extended_targets()) {
    if (!target.help.empty()) defaults.emplace(target.name, target.weight);
  }
  return defaults;
}

void TargetParams::declare(Options& options) {
  for (const Target& target : all_extended_targets()) {
    if (target.help.empty()) continue;
    const std::string name(target.name);
    options.add(name + "-loss", weights.at(name), {0, 100},
                "Weight in the loss of " + std::string(target.help) + "; 0 drops it");
  }
  options.add("search-value-share", search_value_share, {0, 1},
              "Share of search values in the value's target; the rest is the result");
  options.add_or_none("score-horizon", score_horizon, 100,
                      "The score's target averages the searches of about so many next moves, over "
                      "the board's area; with none it is the final score");
}

}  // namespace kiai::data
