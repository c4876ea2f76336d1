#include "search/analysis/game.h"

#include <cmath>
#include <tuple>

#include "endgame/judge.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/tactics/ladder.h"
#include "go/tactics/life.h"

namespace kiai::search {
namespace {

// Up to here a net's win rate is known to follow the komi that it is told.
constexpr float kMostAssumedKomi = 60;

// The area game that is closest to `position`'s, for a net that knows no other.
go::Position as_area_game(go::Position position) {
  go::Rules rules = position.rules();
  rules.komi += position.white_bonus();
  if (rules.scoring == go::Scoring::kTerritory) {
    // Area counts each stone played, and either player may get the last one.
    rules.komi += position.to_move() == go::Color::kBlack ? 0.5F : -0.5F;
  }
  rules.scoring = go::Scoring::kArea;
  rules.tax = go::Tax::kNone;
  rules.handicap_bonus = go::HandicapBonus::kNone;
  rules.button = false;
  position.set_rules(rules);
  return position;
}

// The settings that the evaluations below the root depend on.
auto evaluation_inputs(const AnalysisSettings& settings) {
  const float black_advantage =
      settings.playout_advantage * static_cast<float>(go::sign_of(settings.advantaged));
  return std::tuple(black_advantage, settings.optimism, settings.ladder_guard,
                    settings.ignore_history, settings.assumed_komi, settings.profile,
                    settings.conservative_pass, settings.search.uncertainty,
                    settings.komi_correction, settings.symmetry);
}

// From the view of the root's player, or nothing if this search does not seek scores SAI's way.
std::optional<mcts::ScoreSeeking> seeking_of(const net::NetTraits& net,
                                             const AnalysisSettings& settings, go::Color mover) {
  if (net.family != net::NetTraits::Family::kSai || !net.has_score) return std::nullopt;
  mcts::ScoreSeeking seeking = settings.seeking;
  for (mcts::ScoreSeeking::Shares* shares : {&seeking.lambda, &seeking.mu}) {
    if (settings.engine_color == go::Color::kEmpty) {
      std::copy_n(shares->begin(), 2, shares->begin() + 2);
    } else if (settings.engine_color != mover) {
      std::ranges::rotate(*shares, shares->begin() + 2);
    }
  }
  return seeking == mcts::ScoreSeeking() ? std::nullopt : std::optional(seeking);
}

bool reaches_below_root(const std::vector<MoveFilter>& filters) {
  return std::ranges::any_of(filters, [](const MoveFilter& one) { return one.until_depth > 1; });
}

}  // namespace

AnalysisSetup AnalysisSetup::of(const net::NetTraits& net, AnalysisSettings settings,
                                const go::Position& root) {
  if (settings.advantaged == go::Color::kEmpty) settings.advantaged = root.to_move();
  settings.ladder_guard &= !net.plays_unaided;
  // Other nets never saw play go on after two passes.
  settings.conservative_pass &= net.reads_rules;
  // To a Leela Zero net, no history means that every stone was just played, and it plays badly.
  // SAI's nets are shown their history in the same way.
  settings.ignore_history &= net.family != net::NetTraits::Family::kLeelaZero &&
                             net.family != net::NetTraits::Family::kSai;
  settings.search.seeking = seeking_of(net, settings, root.to_move());
  settings.komi_correction &= net.takes_assumed_komi;
  AnalysisSetup setup{net, std::move(settings)};
  if (!net.plays_unaided && root.pass_would_end_phase() && !go::must_capture_dead(root.rules())) {
    const go::PointSet dead = endgame::judge(root.board(), setup.settings.judge_seconds).dead;
    setup.black_lead_after_pass = go::count_without(root, dead).black_lead;
  }
  return setup;
}

mcts::SearchParams AnalysisSetup::params_for(go::BoardSize size) const {
  constexpr int kMostMegabytes = 16 << 10;  // Edges have 32-bit indices.
  mcts::SearchParams params = settings.search;
  params.score_scale = 0.75F * std::sqrt(static_cast<float>(size.area()));
  if (!net.has_score) params.score_weight = params.static_score_weight = 0;
  // Seeking replaces the rewards for the score. The spread of unshifted results would only narrow
  // its search in a decided game.
  if (params.seeking) params.score_weight = params.static_score_weight = params.cpuct_spread = 0;
  params.max_bytes = static_cast<std::size_t>(std::min(settings.memory_mb, kMostMegabytes)) << 20;
  return params;
}

bool AnalysisSetup::can_continue(const AnalysisSetup& earlier, int moves) const {
  if (evaluation_inputs(settings) != evaluation_inputs(earlier.settings)) return false;
  // Visits that another policy steered say nothing of which move is best.
  const std::vector<float>& steering = earlier.settings.root_policy;
  if (moves == 0 && !steering.empty() && steering != settings.root_policy) return false;
  if (moves == 0 && settings.filters == earlier.settings.filters) return true;
  if (moves > 0 && settings.ignore_history) return false;
  return !reaches_below_root(settings.filters) && !reaches_below_root(earlier.settings.filters);
}

AnalysisGame::AnalysisGame(const go::Position& position, const AnalysisSetup& setup)
    : go_{setup.net.reads_rules ? position : as_area_game(position), setup.net.reads_rules},
      setup_(&setup) {}

net::NetHints AnalysisGame::hints() const {
  const AnalysisSettings& settings = setup_->settings;
  net::NetHints hints;
  hints.playout_advantage =
      settings.playout_advantage * (position().to_move() == settings.advantaged ? 1.0F : -1.0F);
  if (settings.ignore_history) hints.history_limit = std::min(depth_, hints.history_limit);
  hints.hide_ending_pass = depth_ == 0 && settings.conservative_pass;
  hints.hide_losing_pass = true;
  hints.assumed_komi = settings.assumed_komi;
  if (!hints.assumed_komi && settings.komi_correction) hints.assumed_komi = position().rules().komi;
  if (hints.assumed_komi) {
    hints.assumed_komi = std::clamp(*hints.assumed_komi, -kMostAssumedKomi, kMostAssumedKomi);
  }
  hints.profile = settings.profile;
  return hints;
}

std::optional<std::vector<go::Move>> AnalysisGame::way_to(const AnalysisGame& later) const {
  const go::Position& goal = later.position();
  const int count = goal.move_count() - position().move_count();
  if (count < 0 || count > go::Position::kRecentMoves || goal.size() != position().size() ||
      goal.rules() != position().rules()) {
    return std::nullopt;
  }
  go::Position walked = position();
  std::vector<go::Move> moves;
  for (int ago = count - 1; ago >= 0; --ago) {
    if (goal.recent_move(ago) == go::kNoMove || !walked.is_legal(goal.recent_move(ago))) {
      return std::nullopt;
    }
    walked.play(moves.emplace_back(goal.recent_move(ago)));
  }
  if (walked.key() != goal.key() || walked.white_bonus() != goal.white_bonus()) return std::nullopt;
  return moves;
}

void AnalysisGame::play(mcts::Action action) {
  plays_on_ =
      action == go::kPass && setup_->net.reads_rules &&
      ((depth_ == 0 && setup_->settings.conservative_pass) || position().pass_would_be_friendly());
  if (depth_++ == 0) first_move_ = action;
  go_.play(action);
}

std::optional<mcts::Evaluation> AnalysisGame::outcome() const {
  if (depth_ == 1 && first_move_ == go::kPass && setup_->black_lead_after_pass) {
    const float lead = *setup_->black_lead_after_pass * go::sign_of(position().to_move());
    return mcts::Evaluation{.value = go::outcome_of(lead), .score = lead, .lead = lead};
  }
  return plays_on_ ? std::nullopt : go_.outcome();
}

AnalysisGame::MoveSet AnalysisGame::filtered_moves() const {
  MoveSet avoided;
  MoveSet allowed;
  bool allows_all = true;
  for (const MoveFilter& filter : setup_->settings.filters) {
    if (filter.color != position().to_move() || depth_ >= filter.until_depth) continue;
    for (const go::Move move : filter.moves) (filter.only ? allowed : avoided).set(move);
    allows_all &= !filter.only;
  }
  return allows_all ? avoided : avoided | ~allowed;
}

go::PointSet AnalysisGame::unwise_moves() const {
  go::PointSet unwise;
  if (depth_ == 0) unwise = go::pointless_moves(position(), go::pass_alive_area(position()));
  if (setup_->settings.ladder_guard) unwise |= go::futile_ladder_moves(position());
  return unwise;
}

std::span<const mcts::Action> AnalysisGame::legal_actions(go::MoveBuffer& buffer) const {
  std::size_t count = go_.legal_actions(buffer).size();
  const auto drop = [&](auto is_banned) {
    count -= std::ranges::remove_if(std::span(buffer).first(count), is_banned).size();
  };
  if (const MoveSet filtered = filtered_moves(); filtered.any()) {
    drop([&](go::Move move) { return filtered[move]; });
    if (count == 0) buffer[count++] = go::kPass;
  }
  if (const go::PointSet unwise = unwise_moves(); unwise.any()) {
    // If the user leaves only unwise moves, they stay.
    const auto is_unwise = [&](go::Move move) { return move != go::kPass && unwise[move]; };
    if (!std::ranges::all_of(std::span(buffer).first(count), is_unwise)) drop(is_unwise);
  }
  return {buffer.data(), count};
}

}  // namespace kiai::search
