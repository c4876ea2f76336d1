#include "engine/player/passing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "endgame/judge.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/regions.h"
#include "go/tactics/shapes.h"

namespace kiai::engine {
namespace {

constexpr float kSettledAbove = 0.5F;  // A mean ownership.

// What a move gains, from least to most.
enum class MoveGain : std::uint8_t {
  kNothing,
  kHarmless,   // A neutral point under territory scoring.
  kApproach,   // Near dead stones that must be captured.
  kSacrifice,  // On their liberty, in atari.
  kPoints,
};

// The board as the judge sees it, and what is left on it for the player to move.
class Ending {
 public:
  Ending(const Turn& turn, const endgame::Judgement& judgement)
      : turn_(turn),
        geometry_(board().geometry()),
        count_(go::count_without(turn.position, judgement.dead)),
        own_(board().points_of(turn.color()) - judgement.dead),
        enemy_(board().points_of(go::opponent(turn.color())) - judgement.dead),
        prey_(board().points_of(go::opponent(turn.color())) & judgement.dead) {
    doubtful_ = endgame::chains_holding_less(board(), judgement.ownership, kSettledAbove) -
                endgame::chains_holding_less(board(), judgement.ownership, -kSettledAbove) -
                count_.seki;
    go::for_each_region(
        geometry_, geometry_.all_points() - own_ - enemy_, [&](const go::PointSet& region) {
          if (is_open(region)) open_ |= region - geometry_.around(count_.seki);
          const float hold = endgame::mean_ownership(judgement.ownership, region, turn.color());
          const bool is_near_doubt = touches(region, doubtful_);
          const MoveGain gain = is_near_doubt ? MoveGain::kPoints : gain_of_region(region, hold);
          region.for_each([&](go::Point point) { gains_[point] = gain_of_point(point, gain); });
        });
  }

  MoveGain gain(go::Move move) const {
    return move == go::kPass ? MoveGain::kNothing : gains_[move];
  }
  MoveGain most_gain() const { return std::ranges::max(gains_); }
  bool has_doubts() const { return doubtful_.any(); }
  bool has_dead_enemy() const { return prey_.any(); }

  // For the player to move, once the dead stones are off the board.
  float lead() const { return go::sign_of(turn_.color()) * count_.black_lead; }

  go::Move best_move() const { return best_move_among(geometry_.all_points()); }
  // A move where the count would give points to nobody. It can cost nothing.
  go::Move border_move() const { return best_move_among(open_); }

 private:
  const go::Board& board() const { return turn_.position.board(); }

  // Of the moves that gain most, the search's favourite, or else the net's. A pass if none gains.
  go::Move best_move_among(const go::PointSet& points) const {
    std::array<float, go::kMaxArea + 1> merits{};
    for (const search::MoveReport& move : turn_.report.moves) merits[move.move] = move.merit;
    const auto rank = [&](go::Point point) {
      return std::tuple(gains_[point], merits[point], turn_.report.policy[point]);
    };
    go::Move best = go::kPass;
    points.for_each([&](go::Point point) {
      if (gains_[point] > MoveGain::kHarmless && (best == go::kPass || rank(point) > rank(best))) {
        best = point;
      }
    });
    return best;
  }

  bool touches(const go::PointSet& region, const go::PointSet& stones) const {
    return (geometry_.around(region) & stones).any();
  }

  // Under territory scoring, points that both players touch are worth nothing to either.
  bool is_worthless(const go::PointSet& region) const {
    return turn_.position.rules().scoring == go::Scoring::kTerritory &&
           (region - (geometry_.around(own_) & geometry_.around(enemy_))).none();
  }

  bool is_open(const go::PointSet& region) const {
    return touches(region, own_) && touches(region, enemy_) && !is_worthless(region);
  }

  // `hold` is its mean ownership for the player to move.
  MoveGain gain_of_region(const go::PointSet& region, float hold) const {
    if (!touches(region, own_) && hold < -kSettledAbove) return MoveGain::kNothing;
    if (!touches(region, enemy_) && hold > kSettledAbove) {
      const bool must_capture =
          (region & prey_).any() && go::must_capture_dead(turn_.position.rules());
      return must_capture ? MoveGain::kApproach : MoveGain::kNothing;
    }
    return is_worthless(region) ? MoveGain::kHarmless : MoveGain::kPoints;
  }

  MoveGain gain_of_point(go::Point point, MoveGain of_region) const {
    const go::Color color = turn_.color();
    if (!turn_.position.is_legal(point) || go::is_among_own_stones(board(), point, color)) {
      return MoveGain::kNothing;
    }
    // In a double-ko seki each capture is answered by another, for ever.
    const go::Point ko = board().ko_captured_by(point, color);
    if (ko != go::kNoMove && count_.seki[ko]) return MoveGain::kNothing;
    const bool attacks = of_region > MoveGain::kHarmless && touches(go::just(point), prey_);
    if (!go::is_self_atari(board(), point, color)) return attacks ? MoveGain::kPoints : of_region;
    return attacks && go::is_killing_sacrifice(board(), point, color) ? MoveGain::kSacrifice
                                                                      : MoveGain::kNothing;
  }

  const Turn& turn_;
  const go::Geometry& geometry_;
  go::Count count_;
  go::PointSet own_;  // Living stones, as `enemy_` are.
  go::PointSet enemy_;
  go::PointSet prey_;  // The opponent's dead stones.
  go::PointSet doubtful_;
  go::PointSet open_;
  std::array<MoveGain, go::kMaxArea> gains_{};
};

float lead_as_it_stands(const Turn& turn) {
  return go::sign_of(turn.color()) * go::black_lead(turn.position);
}

// The judge must decide even where a group could still be saved or killed. So a player who would
// lose by its count plays on for as long as the net doubts some stones. A pass if it should not.
go::Move move_to_dispute(const Turn& turn, const Ending& ending) {
  if (ending.lead() > 0) return go::kPass;
  const Ending at_a_glance(turn, endgame::judge_at_a_glance(turn.position.board()));
  return at_a_glance.has_doubts() ? at_a_glance.best_move() : go::kPass;
}

// The opponent may answer a pass with a pass, so it must leave no border open and no won game lost.
go::Move instead_of_pass(const Turn& turn, const Ending& ending) {
  if (const go::Move border = ending.border_move(); border != go::kPass) return border;
  const bool is_strict = go::must_capture_dead(turn.position.rules());
  const float counted = is_strict ? lead_as_it_stands(turn) : ending.lead();
  const bool deserves_more = go::outcome_of(ending.lead()) > go::outcome_of(counted) ||
                             (counted <= 0 && turn.best_stats().win_rate > 0.5F);
  if (const go::Move best = ending.best_move(); deserves_more && best != go::kPass) return best;
  return counted > 0 ? go::kPass : move_to_dispute(turn, ending);
}

// False if the search expects clearly more than the count gives: it has seen what the judge has
// not. A net that knows only area scoring or one komi is some points off in any case.
bool is_content_with_count(const Turn& turn, const Ending& ending) {
  if (go::must_capture_dead(turn.position.rules())) return lead_as_it_stands(turn) > 0;
  const search::NodeStats& best = turn.best_stats();
  if (!turn.traits.has_score) return ending.lead() > -10 || best.win_rate < 0.9F;
  const bool is_win_at_stake = ending.lead() <= 0 && best.win_rate > 0.5F;
  return !is_win_at_stake || best.lead - ending.lead() < (turn.traits.reads_rules ? 0.5F : 2.5F);
}

// A needed defence stands out in the net or in the search. Mere filling has many equal choices.
bool is_urgent(const search::AnalysisReport& report) {
  const std::vector<search::MoveReport>& moves = report.moves;
  if (moves.empty()) return report.policy[report.best_move] > 0.6F;
  return moves[0].prior > 0.6F ||
         (moves.size() > 1 && moves[0].stats.win_rate > moves[1].stats.win_rate + 0.1F);
}

// A net that is told the rules sees what a move costs even in a decided game, to within a point.
bool costs_points(const Turn& turn, const search::MoveReport& move) {
  return turn.traits.reads_rules && move.stats.lead < turn.best_stats().lead - 1;
}

// The count cannot see that a weakness needs a defence. Such a net's search can, but only if it has
// given the pass more than a few visits. Without a search, the policy stands in for those.
bool search_allows_pass(const Turn& turn) {
  if (!turn.traits.reads_rules) return true;
  const std::vector<search::MoveReport>& moves = turn.report.moves;
  const std::vector<float>& policy = turn.report.policy;
  if (moves.empty()) return 4 * policy.back() >= std::ranges::max(policy);
  const auto pass = std::ranges::find(moves, go::kPass, &search::MoveReport::move);
  return pass != moves.end() && 4 * pass->edge_visits >= moves.front().edge_visits &&
         !costs_points(turn, *pass);
}

// A searched move that is about as good as the best, and costs no territory.
std::optional<go::Move> costless_move(const Turn& turn, const Ending& ending) {
  for (const search::MoveReport& move : turn.report.moves) {
    const bool is_as_good =
        move.stats.win_rate > turn.best_stats().win_rate - 0.02F && !costs_points(turn, move);
    if (is_as_good && ending.gain(move.move) > MoveGain::kNothing) return move.move;
  }
  return std::nullopt;
}

}  // namespace

go::Move adjust_for_passing(const Turn& turn, go::Move wanted, double seconds) {
  const go::Board& board = turn.position.board();
  if (wanted == go::kPass)
    return instead_of_pass(turn, Ending(turn, endgame::judge(board, seconds)));
  const bool is_offered_end = turn.position.recent_move(0) == go::kPass;
  const bool may_waste_points = turn.position.rules().scoring == go::Scoring::kTerritory &&
                                !turn.traits.plays_unaided && progress_of(turn.game) > 0.25F;
  if (!is_offered_end &&
      (!may_waste_points || turn.report.best_move == go::kPass || is_urgent(turn.report))) {
    return wanted;
  }

  const MoveGain ignorable = is_offered_end ? MoveGain::kHarmless : MoveGain::kNothing;
  const auto is_finished = [&](const Ending& ending) {
    return ending.most_gain() <= ignorable && is_content_with_count(turn, ending) &&
           move_to_dispute(turn, ending) == go::kPass;
  };
  // A glance is enough to play on, but only the count itself may end the game.
  const Ending ending(
      turn, is_offered_end ? endgame::judge(board, seconds) : endgame::judge_at_a_glance(board));
  if (is_finished(ending) &&
      (is_offered_end ||
       (search_allows_pass(turn) && is_finished(Ending(turn, endgame::judge(board, seconds)))))) {
    return go::kPass;
  }
  if (!may_waste_points || ending.gain(wanted) > MoveGain::kNothing) return wanted;
  return costless_move(turn, ending).value_or(wanted);
}

go::Move adjust_for_cleanup(const Turn& turn, go::Move wanted, double seconds) {
  if (wanted != go::kPass) return wanted;
  const Ending ending(turn, endgame::judge(turn.position.board(), seconds));
  return ending.has_dead_enemy() ? ending.best_move() : go::kPass;
}

}  // namespace kiai::engine
