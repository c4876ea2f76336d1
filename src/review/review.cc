// What a review knows and how it judges. Its searches are in reviewer.cc, and each form has a file.
#include "review/review.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/options/options.h"
#include "go/notation.h"
#include "net/model/named_nets.h"

namespace kiai::review {
namespace {

// The least loss of an inaccuracy, a mistake and a blunder.
constexpr std::array kPointsByGrade{1.5F, 3.0F, 6.0F};
constexpr std::array kWinRateByGrade{0.05F, 0.1F, 0.2F};

// To miss a point again is a new mistake after this many moves.
constexpr int kMovesToForget = 10;

std::vector<std::string> caveats_of(const go::Position& game, const backend::Model& model,
                                    bool is_built_in) {
  const net::NetTraits& net = model.codec->traits();
  std::vector<std::string> caveats;
  if (is_built_in) {
    // The figures are those of docs/benchmarks.md.
    caveats.emplace_back(
        model.name == net::kBuiltInNet
            ? "The built-in net is small, and misjudges ladders. In club games its lead was 1.6 "
              "points from a far stronger net's on average. That net confirmed 19 in 20 of the "
              "mistakes that it lists, and it listed 7 in 10 of the worst ones."
            : "This net is very small, and does not read ladders. On 19x19 its lead is about 4 "
              "points off.");
    caveats.emplace_back(
        "For a stronger review, run `kiai net get --default`, or name a net with --net.");
  }
  if (model.name == net::kSpecialNet && game.size() != net::kSpecialBoard) {
    caveats.emplace_back("This net has learnt only 9x9; leave out --net for one that fits.");
  }
  if (net.only_komi && *net.only_komi != game.rules().komi) {
    caveats.push_back(fmt::format("This net learnt only komi {}, so its win rates at {} are {}.",
                                  *net.only_komi, game.rules().komi,
                                  net.takes_assumed_komi ? "estimates" : "off"));
  }
  if (!net.has_score) {
    caveats.emplace_back(
        "This net gives no score, so it cannot see mistakes once the game is decided.");
  }
  return caveats;
}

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

}  // namespace

void ReviewSettings::declare(Options& options) {
  options.add_or_auto("visits", visits, 100'000'000,
                      "Visits for each position; auto suits the device");
  options.add("second-looks", second_looks, {0, kMostSecondLooks},
              "The most of a game's mistakes that are searched again, and deeper");
  options.add("candidates", candidates, {1, go::kMaxArea + 1},
              "The most moves kept for a position");
  options.add("line-length", line_length, {1, 99}, "The most moves in a better line");
  options.add_or_auto("seed", seed, INT64_MAX, "Seed of the searches; auto draws one");
}

PositionReview position_review_of(const search::AnalysisReport& report, int most_candidates) {
  const auto sign = static_cast<float>(go::sign_of(report.to_move));
  const auto for_black = [&](float win_rate) { return 0.5F + sign * (win_rate - 0.5F); };
  PositionReview found{.visits = report.root.visits,
                       .win_rate = for_black(report.root.win_rate),
                       .lead = sign * report.root.lead,
                       .ownership = report.root.ownership};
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

Review::Review(go::Game game, const backend::Model& model, const ReviewSettings& settings)
    : game_(std::move(game)),
      walked_(size(), game_.position().rules()),
      listed_(settings.listed),
      net_name_(model.name),
      has_score_(model.codec->traits().has_score),
      caveats_(caveats_of(game_.position(), model, settings.has_built_in_net)) {
  for (std::size_t step = 0; step < game_.steps().size(); ++step) {
    if (std::holds_alternative<go::Game::Play>(game_.steps()[step])) move_steps_.push_back(step);
  }
  turns_.resize(move_steps_.size() + 1);
}

go::Game::Play Review::move(int number) const {
  return std::get<go::Game::Play>(game_.steps()[move_steps_[number - 1]]);
}

go::Position Review::position(int turn) const {
  if (turn == move_count()) return game_.position();
  if (walked_.steps().size() > move_steps_[turn])
    walked_ = game_.replayed(game_.position().rules(), 0);
  for (std::size_t next = walked_.steps().size(); next < move_steps_[turn]; ++next) {
    const go::Game::Step& step = game_.steps()[next];
    if (const auto* play = std::get_if<go::Game::Play>(&step)) {
      walked_.play(play->color, play->move);
    } else {
      walked_.set_up(std::get<go::Game::SetUp>(step).stones,
                     std::get<go::Game::SetUp>(step).to_move);
    }
  }
  go::Position before = walked_.position();
  before.set_to_move(move(turn + 1).color);
  return before;
}

bool Review::is_answered(int number) const {
  const bool is_last = number == move_count();
  const std::size_t next_step = is_last ? game_.steps().size() : move_steps_[number];
  return next_step == move_steps_[number - 1] + 1 &&
         (is_last || move(number + 1).color != move(number).color);
}

// A candidate with the figures that the game's move would be measured against. The mover gets the
// benefit of the doubt: it is worth no more than the turn itself, nor than its own search found.
Candidate Review::rival(int turn, std::size_t index) const {
  const PositionReview& found = *turns_[turn];
  Candidate candidate = aligned(found, index);
  if (turn == move_count()) return candidate;
  const auto limit_to = [&, is_black = move(turn + 1).color == go::Color::kBlack](Outlook most) {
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
std::size_t Review::better_index(int turn) const {
  const std::vector<Candidate>& all = turns_[turn]->candidates;
  std::size_t better = 0;
  for (std::size_t next = 1; next < all.size() && all[better].checked; ++next) {
    const go::Game::Play played = move(turn + 1);
    if (all[next].move == played.move) continue;
    const auto sign = static_cast<float>(go::sign_of(played.color));
    const Candidate held = rival(turn, better);
    const Candidate other = rival(turn, next);
    if (has_score_ ? sign * (other.lead - held.lead) >= kPointsByGrade.front()
                   : sign * (other.win_rate - held.win_rate) >= kWinRateByGrade.front()) {
      better = next;
    }
  }
  return better;
}

float Review::cost(const Verdict& verdict) const {
  return has_score_ ? verdict.points_lost : verdict.win_rate_lost;
}

std::vector<Candidate> Review::candidates(int turn) const {
  const PositionReview& found = *turns_[turn];
  const bool is_judged = turn < move_count() && turns_[turn + 1] && is_answered(turn + 1);
  const std::size_t better = better_index(turn);
  std::vector<Candidate> shown{rival(turn, better)};
  for (std::size_t index = 0; index < found.candidates.size(); ++index) {
    if (index == better) continue;
    Candidate& candidate = shown.emplace_back(
        found.candidates[index].checked ? rival(turn, index) : aligned(found, index));
    if (is_judged && candidate.move == move(turn + 1).move) {
      // The game's move had only a few of this turn's visits, but the next turn is a whole search
      // of it.
      candidate.win_rate = turns_[turn + 1]->win_rate;
      candidate.lead = turns_[turn + 1]->lead;
    }
  }
  return shown;
}

std::optional<Verdict> Review::verdict(int number) const {
  const std::optional<PositionReview>& after = turns_[number];
  if (!turns_[number - 1] || !after || !is_answered(number)) return std::nullopt;

  Verdict verdict{.number = number,
                  .played = move(number),
                  .better = rival(number - 1, better_index(number - 1))};
  // If the value falls after the engine's own choice, the engine was wrong before. The player is
  // not blamed.
  if (verdict.played.move == verdict.better.move) return verdict;
  const auto sign = static_cast<float>(go::sign_of(verdict.played.color));
  verdict.points_lost = std::max(0.0F, sign * (verdict.better.lead - after->lead));
  verdict.win_rate_lost = std::max(0.0F, sign * (verdict.better.win_rate - after->win_rate));
  const auto reached = std::ranges::count_if(has_score_ ? kPointsByGrade : kWinRateByGrade,
                                             [&](float least) { return cost(verdict) >= least; });
  verdict.grade = static_cast<Grade>(static_cast<int>(Grade::kGood) + reached);
  return verdict;
}

std::vector<Verdict> Review::mistakes() const {
  struct Miss {
    std::size_t entry;
    int number;
  };
  std::map<std::pair<go::Color, go::Move>, Miss> last_misses;
  std::vector<Verdict> found;
  for (int number = 1; number <= move_count(); ++number) {
    std::optional<Verdict> next = verdict(number);
    if (!next || next->grade < Grade::kInaccuracy) continue;
    const auto [last, is_first] = last_misses.try_emplace({next->played.color, next->better.move});
    Miss& miss = last->second;
    if (is_first || number - miss.number > kMovesToForget) {
      miss.entry = found.size();
      found.push_back(std::move(*next));
    } else {
      Verdict& entry = found[miss.entry];
      if (cost(*next) > cost(entry)) {
        std::swap(entry, *next);
        entry.repeats = std::move(next->repeats);
      }
      entry.repeats.push_back(next->number);
    }
    miss.number = number;
  }
  std::ranges::stable_sort(found,
                           [&](const Verdict& a, const Verdict& b) { return cost(a) > cost(b); });

  std::vector<Verdict> listed;
  bool has_both_players = false;
  for (Verdict& mistake : found) {
    const bool is_other_player = mistake.played.color != found.front().played.color;
    if (listed.size() >= listed_ && (has_both_players || !is_other_player)) continue;
    has_both_players |= is_other_player;
    std::ranges::sort(mistake.repeats);
    listed.push_back(std::move(mistake));
  }
  return listed;
}

std::vector<int> Review::suspects() const {
  std::vector<int> numbers;
  for (const Verdict& mistake : mistakes()) numbers.push_back(mistake.number);
  const std::set<int> listed(numbers.begin(), numbers.end());
  for (int number = 1; number <= move_count(); ++number) {
    const std::optional<Verdict> judged = verdict(number);
    if (judged && judged->grade >= Grade::kMistake && !listed.contains(number)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

MoveTally Review::tally(go::Color color) const {
  MoveTally tally;
  for (int number = 1; number <= move_count(); ++number) {
    const std::optional<Verdict> judged = verdict(number);
    if (!judged || judged->played.color != color) continue;
    ++tally.moves;
    tally.points_lost += judged->points_lost;
    ++tally.by_grade[static_cast<int>(judged->grade)];
  }
  return tally;
}

}  // namespace kiai::review
