#include "engine/passing.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "go/counting.h"
#include "go/regions.h"
#include "go/scoring.h"

namespace kiai {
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
  Ending(const Turn& turn, Judgement judgement) : turn_(turn), judgement_(std::move(judgement)) {
    for (const JudgedChain& chain : judgement_.chains) {
      const float hold = judgement_.mean_ownership(chain.stones, board().at(chain.stones[0]));
      if (chain.status == StoneStatus::kSeki || std::fabs(hold) > kSettledAbove) continue;
      for (const Point stone : chain.stones) doubtful_.set(stone);
    }
    for_each_region(
        board(), [&](Point point) { return living_at(point) == Color::kEmpty; },
        [&](std::span<const Point> region) { weigh(region); });
  }

  MoveGain gain(Move move) const { return move == kPass ? MoveGain::kNothing : gains_[move]; }
  MoveGain most_gain() const { return std::ranges::max(gains_); }

  bool has_dead_enemy() const {
    return std::ranges::any_of(judgement_.chains, [&](const JudgedChain& chain) {
      return is_dead_enemy(chain.stones[0]);
    });
  }

  // For the player to move, once the dead stones are off the board.
  float lead() const {
    return sign_of(turn_.color()) * black_lead_without(turn_.game, judgement_.dead);
  }

  // Of the moves that gain most, the search's favourite, or else the net's. A pass if none gains.
  Move best_move() const {
    std::array<float, kMaxArea + 1> merits{};
    for (const MoveReport& move : turn_.report.moves) merits[move.move] = move.merit;
    const auto rank = [&](Point point) {
      return std::tuple(gains_[point], merits[point], turn_.report.policy[point]);
    };
    Point best = 0;
    for (Point point = 1; point < board().area(); ++point) {
      if (rank(point) > rank(best)) best = point;
    }
    return gains_[best] > MoveGain::kHarmless ? best : kPass;
  }

 private:
  const Board& board() const { return turn_.position.board(); }
  Color living_at(Point point) const {
    return judgement_.dead[point] ? Color::kEmpty : board().at(point);
  }
  bool is_dead_enemy(Point point) const {
    return judgement_.dead[point] && board().at(point) != turn_.color();
  }

  bool touches(Point point, Color color) const {
    return std::ranges::any_of(board().neighbors(point),
                               [&](Point neighbor) { return living_at(neighbor) == color; });
  }

  bool is_near_doubt(Point point) const {
    return std::ranges::any_of(board().neighbors(point),
                               [&](Point neighbor) { return doubtful_[neighbor]; });
  }

  bool is_territory_of(std::span<const Point> region, Color color) const {
    const auto is_open = [&](Point point) { return touches(point, opponent(color)); };
    return std::ranges::none_of(region, is_open) &&
           judgement_.mean_ownership(region, color) > kSettledAbove;
  }

  MoveGain gain_of_region(std::span<const Point> region) const {
    const Rules& rules = turn_.position.rules();
    const auto any = [&](auto test) { return std::ranges::any_of(region, test); };
    if (any([&](Point point) { return is_near_doubt(point); })) return MoveGain::kPoints;
    if (is_territory_of(region, opponent(turn_.color()))) return MoveGain::kNothing;
    if (is_territory_of(region, turn_.color())) {
      const bool has_prey = any([&](Point point) { return is_dead_enemy(point); });
      return has_prey && must_capture_dead(rules) ? MoveGain::kApproach : MoveGain::kNothing;
    }
    const bool is_neutral = !any([&](Point point) {
      return !touches(point, Color::kBlack) || !touches(point, Color::kWhite);
    });
    return is_neutral && rules.scoring == Scoring::kTerritory ? MoveGain::kHarmless
                                                              : MoveGain::kPoints;
  }

  MoveGain gain_of_point(Point point, MoveGain of_region) const {
    const Color color = turn_.color();
    const std::span<const Point> neighbors = board().neighbors(point);
    const auto is_own = [&](Point neighbor) { return board().at(neighbor) == color; };
    if (!turn_.position.is_legal(point) || std::ranges::all_of(neighbors, is_own)) {
      return MoveGain::kNothing;
    }
    const bool attacks = of_region > MoveGain::kHarmless &&
                         std::ranges::any_of(neighbors, [&](Point p) { return is_dead_enemy(p); });
    if (!is_self_atari(board(), point, color)) return attacks ? MoveGain::kPoints : of_region;
    return attacks && makes_killing_shape(board(), point, color) ? MoveGain::kSacrifice
                                                                 : MoveGain::kNothing;
  }

  void weigh(std::span<const Point> region) {
    const MoveGain of_region = gain_of_region(region);
    for (const Point point : region) gains_[point] = gain_of_point(point, of_region);
  }

  const Turn& turn_;
  Judgement judgement_;
  PointSet doubtful_;
  std::array<MoveGain, kMaxArea> gains_{};
};

float lead_as_it_stands(const Turn& turn) {
  return sign_of(turn.color()) * black_lead(turn.position);
}

// The opponent may answer a pass with a pass, so it must not leave a won game lost.
Move instead_of_pass(const Turn& turn, const Judge& judge) {
  const bool is_strict = must_capture_dead(turn.position.rules());
  if (is_strict && lead_as_it_stands(turn) > 0) return kPass;
  const Ending ending(turn, judge());
  const float counted = is_strict ? lead_as_it_stands(turn) : ending.lead();
  const bool deserves_more = outcome_of(ending.lead()) > outcome_of(counted) ||
                             (counted <= 0 && turn.outlook().win_rate > 0.5F);
  return deserves_more ? ending.best_move() : kPass;
}

// False if the search expects clearly more than the count gives: it has seen what the judge has
// not. A net that knows only area scoring or one komi is some points off in any case.
bool is_content_with_count(const Turn& turn, const Ending& ending) {
  if (must_capture_dead(turn.position.rules())) return lead_as_it_stands(turn) > 0;
  const Estimate& outlook = turn.outlook();
  if (!turn.traits.has_score) return ending.lead() > -10 || outlook.win_rate < 0.9F;
  const bool is_win_at_stake = ending.lead() <= 0 && outlook.win_rate > 0.5F;
  return !is_win_at_stake || outlook.lead - ending.lead() < (turn.traits.reads_rules ? 0.5F : 2.5F);
}

// A needed defence stands out in the net or in the search. Mere filling has many equal choices.
bool is_urgent(const AnalysisReport& report) {
  const std::vector<MoveReport>& moves = report.moves;
  if (moves.empty()) return report.policy[report.best_move] > 0.6F;
  return moves[0].prior > 0.6F ||
         (moves.size() > 1 && moves[0].estimate.win_rate > moves[1].estimate.win_rate + 0.1F);
}

// A searched move that is about as good as the best, and costs no territory.
std::optional<Move> thrifty_move(const Turn& turn, const Ending& ending) {
  for (const MoveReport& move : turn.report.moves) {
    const bool is_as_good = move.estimate.win_rate > turn.outlook().win_rate - 0.02F;
    if (is_as_good && ending.gain(move.move) > MoveGain::kNothing) return move.move;
  }
  return std::nullopt;
}

}  // namespace

Move mind_passing(const Turn& turn, Move wanted, const Judge& judge) {
  if (wanted == kPass) return instead_of_pass(turn, judge);
  const bool is_offered_end = turn.position.recent_move(0) == kPass;
  const bool may_waste_points = turn.position.rules().scoring == Scoring::kTerritory &&
                                !turn.traits.reads_rules && progress_of(turn.game) > 0.25F;
  if (!is_offered_end &&
      (!may_waste_points || turn.report.best_move == kPass || is_urgent(turn.report))) {
    return wanted;
  }

  const Ending ending(turn, judge());
  const MoveGain ignorable = is_offered_end ? MoveGain::kHarmless : MoveGain::kNothing;
  if (ending.most_gain() <= ignorable && is_content_with_count(turn, ending)) return kPass;
  if (!may_waste_points || ending.gain(wanted) > MoveGain::kNothing) return wanted;
  return thrifty_move(turn, ending).value_or(wanted);
}

Move mind_cleanup(const Turn& turn, Move wanted, const Judge& judge) {
  if (wanted != kPass) return wanted;
  const Ending ending(turn, judge());
  return ending.has_dead_enemy() ? ending.best_move() : kPass;
}

}  // namespace kiai
