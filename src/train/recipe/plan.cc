#include "train/recipe/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/options/config_file.h"
#include "base/text/text.h"
#include "go/notation.h"

namespace kiai::train {
namespace {

struct Tier {
  double experience;  // From which it is due.
  int blocks;
  int channels;
  int simulations;
  float slowness;  // Divides the learning rate, and by its square lengthens the weights' average.
};

// Each net takes over at about the point where the one before it learns more slowly for its cost.
// docs/benchmarks.md says how far the table has been tried.
constexpr auto kTiers = std::to_array<Tier>({
    {0, 3, 32, 12, 1},
    {0.3e6, 4, 48, 12, 1},
    {1e6, 6, 64, 12, 1},
    {2e6, 8, 64, 16, 1.25F},
    {4.5e6, 10, 64, 24, 1.6F},
    {12e6, 10, 96, 32, 2},
    {26e6, 12, 128, 32, 2.5F},
    {100e6, 16, 192, 48, 3.2F},
    {400e6, 20, 256, 64, 4},
});
constexpr int kLastTier = std::ssize(kTiers) - 1;
// A card is past the first tier in seconds, with the larger net that it takes to keep it busy.
constexpr int kFirstGpuTier = 1;
// A young net learns most from wide, noisy searches of every move. A grown one already has good
// candidates, and its values lack games. So its searches are narrow, and most are fast.
constexpr int kFirstGrownTier = 2;
constexpr std::string_view kGrownSelfPlay = R"(
  full-search-share = 0.3
  gumbel-candidates = 6
  gumbel-value-scale = 0.6
  score-weight = 0.25
  move-temperature = 0.35
  move-loss-limit = 0.5
  komi-spread = 2
)";
// Its searches' values are then better targets than the noisy ends of games. A young net's are not.
constexpr std::string_view kGrownTargets = R"(
  search-value-share = 0.75
  score-horizon = 0.3
)";
constexpr int kFastSearchDivisor = 8;
// Ladders cost a smaller net more time than they save it, and matter little on small boards.
constexpr int kFirstExtendedTier = 4;
constexpr int kLeastAreaForLadders = 12 * 12;
// A run that gets this far can spare a few games, so that its net plays small boards well too.
constexpr int kFirstTierForAllBoards = 5;
constexpr auto kKeptBoards = std::to_array<selfplay::BoardShare>(
    {{{7, 7}, 0.02}, {{9, 9}, 0.06}, {{13, 13}, 0.06}, {{16, 16}, 0.02}});

// A new tier needs time at a high learning rate, so none starts after this share of the time.
constexpr double kLastRise = 0.5;

// The highest whose `measure` is at most `limit`, or else the first.
int highest_tier_within(auto limit, auto measure) {
  const auto above = std::ranges::upper_bound(kTiers, limit, {}, measure);
  return std::max(static_cast<int>(above - kTiers.begin()) - 1, 0);
}

int tier_of_net(const net::NetShape& shape) {
  const auto weights = [](const auto& net) { return net.blocks * net.channels * net.channels; };
  return highest_tier_within(weights(shape), weights);
}

std::string net_and_search_of(const Recipe& recipe) {
  if (recipe.custom) return std::to_string(recipe.simulations);
  return fmt::format("{}x{}{} with {}", recipe.shape.blocks, recipe.shape.channels,
                     recipe.shape.is_extended ? " extended" : "", recipe.simulations);
}

}  // namespace

double experience_of(std::int64_t rows, go::BoardSize size) {
  return static_cast<double>(rows) * size.area() / go::kMaxArea;
}

int tier_at(double experience) { return highest_tier_within(experience, &Tier::experience); }

void yield_net_to(const RecipeRequest& request, PlanState& state) {
  const Recipe recipe = request.recipe();
  if (recipe.custom || recipe.shape.blocks != kAutomatic || recipe.shape.channels != kAutomatic ||
      request.has("block-kinds")) {
    state.grows_net = state.extends_net = false;
  }
  if (request.has("extended-net")) state.extends_net = false;
}

Plan::Plan(RecipeRequest request, const Hardware& hardware)
    : request_(std::move(request)),
      asked_(request_.recipe()),
      hardware_(hardware),
      small_boards_(choose_small_boards()) {}

PlanState Plan::first_state() const {
  const bool is_trained = !asked_.first_net.empty();
  PlanState state{
      .stage = {first_tier(), is_trained || small_boards_.empty() ? 0 : small_boards_.front().side},
      .grows_net = asked_.follows_plan(),
      .extends_net = asked_.follows_plan() && can_be_extended(asked_.shape) &&
                     asked_.selfplay.size.area() >= kLeastAreaForLadders};
  if (is_trained) state.stage.tier = std::max(state.stage.tier, tier_of_net(asked_.shape));
  yield_net_to(request_, state);
  return state;
}

int Plan::first_tier() const { return hardware_.learns_on_gpu ? kFirstGpuTier : 0; }

std::vector<Plan::SmallBoard> Plan::choose_small_boards() const {
  const selfplay::SelfPlayParams& play = asked_.selfplay;
  // A gate judges nets on the run's own board.
  if (!asked_.follows_plan() || asked_.gate.rule != rating::GateParams::Rule::kNone ||
      request_.has("other-sizes") || play.start.book.is_folder() ||
      asked_.shape.family != net::NetShape::Family::kKiai) {
    return {};
  }
  std::vector<SmallBoard> boards{{9, 0.15, 3e6}, {13, 0.5, 25e6}};
  std::erase_if(boards, [&](const SmallBoard& board) {
    return board.side > std::min(play.size.width, play.size.height) ||
           board.side * board.side > 0.6 * play.size.area();
  });
  if (boards.size() == 1) boards.front() = {9, 0.35, 8e6};
  return boards;
}

Stage Plan::stage_at(const PlanState& state, double progress) const {
  Stage stage{state.stage.tier, 0};
  for (const SmallBoard& board : small_boards_) {
    if (state.stage.small_board == 0 || board.side < state.stage.small_board) continue;
    if (progress >= board.last_progress || state.experience >= board.most_experience) continue;
    stage.small_board = board.side;
    break;
  }
  if (asked_.follows_plan() && share_of_stretch(progress, state.extended_at) <= kLastRise) {
    // A short extension of a long run rises only to a tier that is long overdue.
    const double time_left = std::clamp((1 - progress) / (1 - kLastRise), 0.0, 1.0);
    stage.tier = std::max({stage.tier, first_tier(), tier_at(state.experience * time_left)});
  }
  return stage;
}

RecipeRequest Plan::request_for(const PlanState& state) const {
  RecipeRequest request = request_;
  if (!asked_.follows_plan()) return request;
  const Tier& tier = kTiers[std::clamp(state.stage.tier, 0, kLastTier)];
  if (state.grows_net) {
    const net::NetShape least = request_.resolve(hardware_).shape;
    request.set("blocks", std::to_string(std::max(least.blocks, tier.blocks)));
    request.set("channels", std::to_string(std::max(least.channels, tier.channels)));
  }
  if (state.extends_net && state.stage.tier >= kFirstExtendedTier) {
    request.set("extended-net", "true");
  }
  return request;
}

Recipe Plan::recipe_for(const PlanState& state) const {
  RecipeRequest request = request_for(state);
  if (!asked_.follows_plan()) return resolved(request, state);
  if (const int side = state.stage.small_board; side > 0) {
    request.assume({{"other-sizes", fmt::format("{}:1", side)}});
  } else if (state.stage.tier >= kFirstTierForAllBoards && !small_boards_.empty()) {
    request.assume({{"other-sizes", selfplay::boards_within(asked_.selfplay.size, kKeptBoards)}});
  }
  if (state.stage.tier >= kFirstGrownTier) {
    request.assume(parse_config(kGrownTargets));
    if (asked_.selfplay.search.root == mcts::RootRule::kGumbel) {
      request.assume(parse_config(kGrownSelfPlay));
    }
  }
  Recipe recipe = resolved(request, state);
  const Tier& tier = kTiers[std::clamp(state.stage.tier, 0, kLastTier)];
  if (asked_.simulations == kAutomatic) {
    recipe.simulations = std::max(recipe.simulations, tier.simulations);
    if (asked_.early_simulations == kAutomatic) recipe.early_simulations = recipe.simulations;
    int& fast = recipe.selfplay.effort.fast_simulations;
    if (fast == kAutomatic) fast = std::max(2, recipe.simulations / kFastSearchDivisor);
  }
  OptimizerParams& optimizer = recipe.optimizer;
  if (asked_.optimizer.learning_rate == kAutomatic) optimizer.learning_rate /= tier.slowness;
  if (asked_.optimizer.average_decay == kAutomatic) {
    optimizer.average_decay =
        std::pow(optimizer.average_decay, 1 / (tier.slowness * tier.slowness));
  }
  return recipe;
}

Recipe Plan::resolved(const RecipeRequest& request, const PlanState& state) const {
  Recipe recipe = request.resolve(hardware_);
  recipe.extended_at = state.extended_at;
  return recipe;
}

std::vector<std::string> Plan::describe(const PlanState& state, double goal_seconds) const {
  std::vector<std::string> lines{describe_boards(state, goal_seconds),
                                 describe_tiers(state, goal_seconds)};
  std::erase(lines, "");
  return lines;
}

std::string Plan::describe_moment(double progress, double goal_seconds) const {
  if (!asked_.is_repeatable) return format_duration(progress * goal_seconds);
  return fmt::format("step {:.0f}", progress * static_cast<double>(asked_.steps.value_or(0)));
}

std::string Plan::describe_boards(const PlanState& state, double goal_seconds) const {
  if (state.stage.small_board == 0) return "";
  std::string line = "Boards:";
  for (const SmallBoard& board : small_boards_) {
    if (board.side < state.stage.small_board) continue;
    line += fmt::format(" {0}x{0} until {1} at the latest,", board.side,
                        describe_moment(board.last_progress, goal_seconds));
  }
  return fmt::format("{} then {}.", line, go::format_board_size(asked_.selfplay.size));
}

std::string Plan::describe_tiers(const PlanState& state, double goal_seconds) const {
  constexpr std::size_t kMostShown = 4;
  if (!asked_.follows_plan()) return "";
  std::vector<std::string> tiers;
  for (PlanState later = state; later.stage.tier <= kLastTier; ++later.stage.tier) {
    const std::string tier = net_and_search_of(recipe_for(later));
    if (tiers.empty() || tier != tiers.back()) tiers.push_back(tier);
    if (tiers.size() > kMostShown) break;
  }
  if (tiers.size() < 2) return "";
  const bool has_more = tiers.size() > kMostShown;
  if (has_more) tiers.resize(kMostShown);
  return fmt::format("{}: {}. If the games add up by {}, then {}{}.",
                     asked_.custom ? "Simulations" : "Net and simulations", tiers.front(),
                     describe_moment(std::lerp(state.extended_at, 1, kLastRise), goal_seconds),
                     fmt::join(tiers.begin() + 1, tiers.end(), ", "),
                     has_more ? ", and so on" : "");
}

}  // namespace kiai::train
