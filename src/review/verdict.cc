#include "review/verdict.h"

#include <algorithm>
#include <array>
#include <utility>

namespace kiai::review {
namespace {

// The least loss of an inaccuracy, a mistake and a blunder.
constexpr std::array kPointsByGrade{1.5F, 3.0F, 6.0F};
constexpr std::array kWinRateByGrade{0.05F, 0.1F, 0.2F};

// With figures that agree with the graph: the first has the turn's own, and the others keep their
// distance from it.
Candidate aligned(const PositionReview& found, std::size_t index) {
  const Candidate& first = found.candidates.front();
  Candidate candidate = found.candidates[index];
  const float win_rate = found.win_rate + (candidate.win_rate - first.win_rate);
  candidate.win_rate = std::clamp(win_rate, 0.0F, 1.0F);
  candidate.lead = found.lead + (candidate.lead - first.lead);
  return candidate;
}

// A candidate with the figures that a played move is measured against. The mover gets the benefit
// of the doubt: it is worth no more than the position itself, nor than its own search found.
Candidate rival(const PositionReview& found, std::size_t index) {
  Candidate candidate = aligned(found, index);
  const auto limit_to = [&, is_black = found.to_move == go::Color::kBlack](Outlook most) {
    const auto worse = [&](float a, float b) { return is_black ? std::min(a, b) : std::max(a, b); };
    candidate.win_rate = worse(candidate.win_rate, most.win_rate);
    candidate.lead = worse(candidate.lead, most.lead);
  };
  limit_to({found.win_rate, found.lead});
  if (candidate.checked) limit_to(*candidate.checked);
  return candidate;
}

// The first candidate, unless its own search has left it an inaccuracy behind a later one. That one
// then needs a search of its own, and so on.
std::size_t better_index(const PositionReview& found, go::Move played, bool has_score) {
  const std::vector<Candidate>& all = found.candidates;
  const auto sign = static_cast<float>(go::sign_of(found.to_move));
  std::size_t better = 0;
  for (std::size_t next = 1; next < all.size() && all[better].checked; ++next) {
    if (all[next].move == played) continue;
    const Candidate held = rival(found, better);
    const Candidate other = rival(found, next);
    if (has_score ? sign * (other.lead - held.lead) >= kPointsByGrade.front()
                  : sign * (other.win_rate - held.win_rate) >= kWinRateByGrade.front()) {
      better = next;
    }
  }
  return better;
}

}  // namespace

const PlayedMove* PositionReview::find_played(go::Move move) const {
  const auto found = std::ranges::find(played, move, &PlayedMove::move);
  return found == played.end() ? nullptr : &*found;
}

go::Position without_last_pass(go::Position position) {
  if (position.recent_move(0) == go::kPass) position.restart(position.board(), position.to_move());
  return position;
}

PositionReview position_review_of(const search::AnalysisReport& report, int most_candidates) {
  const auto sign = static_cast<float>(go::sign_of(report.to_move));
  const auto for_black = [&](float win_rate) { return 0.5F + sign * (win_rate - 0.5F); };
  PositionReview found{.visits = report.root.visits,
                       .win_rate = for_black(report.root.win_rate),
                       .lead = sign * report.root.lead,
                       .ownership = report.root.ownership,
                       .to_move = report.to_move};
  for (float& share : found.ownership) share *= sign;
  for (const search::MoveReport& move : report.moves) {
    if (std::ssize(found.candidates) == most_candidates) break;
    Candidate& candidate = found.candidates.emplace_back(
        Candidate{move.move, move.edge_visits, for_black(move.stats.win_rate),
                  sign * move.stats.lead, move.prior});
    for (const search::VariationStep& step : move.variation) candidate.line.push_back(step.move);
  }
  if (found.candidates.empty()) {
    const go::Move move = report.best_move;
    const float prior = move == go::kPass ? report.policy.back() : report.policy[move];
    found.candidates.push_back({move, 0, found.win_rate, found.lead, prior, {move}});
  }
  return found;
}

std::string_view grade_name(Grade grade) {
  constexpr std::array kNames{"best", "good", "inaccuracy", "mistake", "blunder"};
  return kNames[static_cast<std::size_t>(grade)];
}

float Verdict::cost(bool has_score) const {
  return has_score ? points_lost : win_rate_lost * (kPointsByGrade[0] / kWinRateByGrade[0]);
}

Verdict judge_move(const PositionReview& before, const PlayedMove& played, bool has_score) {
  Verdict verdict{.played = {before.to_move, played.move},
                  .better = rival(before, better_index(before, played.move, has_score))};
  // If the value falls after the engine's own choice, the engine was wrong before. The player is
  // not blamed.
  if (played.move == verdict.better.move) return verdict;
  const auto sign = static_cast<float>(go::sign_of(before.to_move));
  verdict.points_lost = std::max(0.0F, sign * (verdict.better.lead - played.after.lead));
  verdict.win_rate_lost = std::max(0.0F, sign * (verdict.better.win_rate - played.after.win_rate));
  const float loss = has_score ? verdict.points_lost : verdict.win_rate_lost;
  const auto reached = std::ranges::count_if(has_score ? kPointsByGrade : kWinRateByGrade,
                                             [&](float least) { return loss >= least; });
  verdict.grade = static_cast<Grade>(static_cast<int>(Grade::kGood) + reached);
  return verdict;
}

std::vector<Candidate> shown_candidates(const PositionReview& found, go::Move next,
                                        bool has_score) {
  const std::size_t better = better_index(found, next, has_score);
  std::vector<Candidate> shown{rival(found, better)};
  for (std::size_t index = 0; index < found.candidates.size(); ++index) {
    if (index == better) continue;
    Candidate& candidate = shown.emplace_back(
        found.candidates[index].checked ? rival(found, index) : aligned(found, index));
    // A played move had only a few of this position's visits, but also a whole search of its own.
    if (const PlayedMove* played = found.find_played(candidate.move)) {
      candidate.win_rate = played->after.win_rate;
      candidate.lead = played->after.lead;
    }
  }
  return shown;
}

}  // namespace kiai::review
