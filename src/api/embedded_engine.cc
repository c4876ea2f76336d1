#include "api/embedded_engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/options/options.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "engine/settings.h"
#include "go/notation.h"
#include "go/records/game_file.h"
#include "net/model/net_shape.h"

namespace kiai::api {
namespace {

static_assert(KIAI_MAX_POINTS == go::kMaxArea && KIAI_PASS == go::kPass);
static_assert(KIAI_BLACK == static_cast<int>(go::Color::kBlack) &&
              KIAI_WHITE == static_cast<int>(go::Color::kWhite));

constexpr double kSecondsBetweenReports = 0.1;
constexpr double kSecondsToCancel = 0.005;

go::Color player_of(int color) {
  if (color == KIAI_BLACK || color == KIAI_WHITE) return static_cast<go::Color>(color);
  throw UsageError(fmt::format("{} is no player; give KIAI_BLACK or KIAI_WHITE", color));
}

// `policy` is by point, and then the pass.
kiai_evaluation evaluation_of(float win_rate, float lead, std::span<const float> policy,
                              std::span<const float> ownership) {
  kiai_evaluation result{win_rate, lead, {}, {}};
  std::ranges::fill(result.policy, backend::RawOutput::kIllegal);
  std::ranges::copy(ownership, result.ownership);
  if (policy.empty()) return result;
  std::ranges::copy(policy.first(policy.size() - 1), result.policy);
  result.policy[KIAI_PASS] = policy.back();
  return result;
}

kiai_candidate candidate_of(const search::MoveReport& move) {
  kiai_candidate result{move.edge_visits, move.stats.win_rate, move.stats.lead, 0, {}};
  for (const search::VariationStep& step : move.variation) {
    if (result.length < KIAI_MAX_VARIATION) result.variation[result.length++] = step.move;
  }
  return result;
}

}  // namespace

EmbeddedSetup::EmbeddedSetup(const std::vector<std::string>& assignments) {
  Options options;
  backend.declare(options);
  backend.declare_precision(options);
  engine::declare_cache(options, cache_megabytes);
  engine::declare_layout(options, layout);
  analysis.declare(options);
  std::optional<std::int64_t> seed;
  options.add_or_auto("seed", seed, INT64_MAX, "Seed of the searches");
  for (const std::string_view assignment : assignments) {
    const auto [name, value] = split_assignment(assignment);
    options.set(name, value);
  }
  analysis.seed = seed ? *seed : fresh_seed();
  analysis.tracks_ownership = true;
}

EmbeddedEngine::EmbeddedEngine(const EmbeddedSetup& setup, const std::string& net_name)
    : settings_(setup.analysis),
      nets_(setup.backend, setup.cache_megabytes, net_name),
      pool_(nets_.main, setup.layout),
      game_(nets_.main.codec->traits().only_size.value_or(net::kFullBoard),
            *go::named_rules("chinese")) {}

void EmbeddedEngine::take(go::Game game) {
  pool_.model().require_size(game.position().size());
  game_ = std::move(game);
}

void EmbeddedEngine::new_game(go::BoardSize size, std::string_view rules, float komi) {
  if (!size.is_valid()) {
    throw UsageError(fmt::format("a board has {} to {} lines each way, not {}x{}", go::kMinSide,
                                 go::kMaxSide, size.width, size.height));
  }
  std::optional<go::Rules> parsed = go::parse_rules(rules);
  if (!parsed) {
    throw UsageError(fmt::format("'{}' names no rules; try chinese or japanese", rules));
  }
  if (!(std::fabs(komi) <= go::kMaxKomi)) {
    throw UsageError(fmt::format("the komi must be from -{0} to {0}", go::kMaxKomi));
  }
  parsed->komi = komi;
  take({size, *parsed});
}

void EmbeddedEngine::load_game(std::string_view bytes) { take(go::read_game_file(bytes).game); }

void EmbeddedEngine::set_stones(std::span<const std::int8_t> stones, int to_move) {
  const go::Position& now = game_.position();
  if (std::ssize(stones) != now.size().area()) {
    throw UsageError(
        fmt::format("the board has {} points, not {}", now.size().area(), stones.size()));
  }
  std::vector<go::Game::Stone> placed;
  for (go::Point point = 0; point < now.size().area(); ++point) {
    if (stones[point] != KIAI_EMPTY) placed.push_back({player_of(stones[point]), point});
  }
  go::Game game(now.size(), now.rules());
  game.set_up(placed, player_of(to_move));
  game_ = std::move(game);
}

void EmbeddedEngine::play(int color, int move) {
  go::Position position = game_.position();
  if (move != KIAI_PASS && (move < 0 || move >= position.size().area())) {
    throw UsageError(fmt::format("move {} is off the board; give 0 to {}, or KIAI_PASS", move,
                                 position.size().area() - 1));
  }
  position.set_to_move(player_of(color));
  if (!position.is_legal(move)) {
    throw UsageError(fmt::format("{} is illegal for {}", go::format_move(move, position.size()),
                                 go::color_name(player_of(color))));
  }
  game_.play(player_of(color), move);
}

void EmbeddedEngine::undo() {
  if (!game_.undo()) throw UsageError("there is no move to take back");
}

kiai_position EmbeddedEngine::position() const {
  const go::Position& now = game_.position();
  kiai_position result{now.size().width,   now.size().height, static_cast<int>(now.to_move()),
                       int{now.is_over()}, now.rules().komi,  {}};
  for (go::Point point = 0; point < now.size().area(); ++point) {
    result.stones[point] = static_cast<std::int8_t>(now.board().at(point));
  }
  return result;
}

void EmbeddedEngine::warn_of_komi() {
  komi_warning_.check(pool_.model().codec->traits(), game_.position().rules().komi);
}

kiai_evaluation EmbeddedEngine::evaluate() {
  warn_of_komi();
  const backend::RawOutput raw = backend::evaluate_raw(pool_.model(), game_.position());
  return evaluation_of((1 + raw.prediction.value()) / 2, raw.prediction.lead, raw.policy,
                       raw.ownership);
}

kiai_report EmbeddedEngine::report() const {
  const search::AnalysisReport found =
      analysis_.report({.variation_length = KIAI_MAX_VARIATION, .ownership = true});
  kiai_report result{.visits = found.root.visits,
                     .seconds = found.seconds,
                     .best_move = found.best_move,
                     .root = evaluation_of(found.root.win_rate, found.root.lead, found.policy,
                                           found.root.ownership)};
  for (const search::MoveReport& move : found.moves) {
    if (result.candidate_count == KIAI_MAX_CANDIDATES) break;
    result.candidates[result.candidate_count++] = candidate_of(move);
  }
  return result;
}

kiai_report EmbeddedEngine::search(std::int64_t visits, double seconds,
                                   const std::function<bool(const kiai_report&)>& should_stop) {
  is_cancelled_ = false;
  if (visits < 0 || !(seconds >= 0)) throw UsageError("a limit must be 0, for none, or more");
  warn_of_komi();
  search::SearchLimits limits;
  if (visits > 0) limits.visits = visits;
  if (seconds > 0) limits.seconds = seconds;
  analysis_.start(game_.position(), settings_, limits);
  try {
    for (Stopwatch since_report; !is_cancelled_ && !analysis_.wait_for(kSecondsToCancel);) {
      if (!should_stop || since_report.seconds() < kSecondsBetweenReports) continue;
      const kiai_report so_far = report();
      if (so_far.visits > 0 && should_stop(so_far)) break;
      since_report = {};
    }
  } catch (...) {
    analysis_.clear();
    throw;
  }
  analysis_.stop();
  return report();
}

}  // namespace kiai::api
