#include "library/progress/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <tuple>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "library/game/origin.h"

namespace kiai::library {
namespace {

// The share of the board's area, in moves, at which a phase ends: moves 50 and 150 on 19x19.
constexpr std::array kPhaseEnds{50.5 / 361, 150.5 / 361};
constexpr std::size_t kMomentsOfSide = 5;
constexpr std::string_view kDrillProperty = "XKD";
constexpr std::size_t kLongestMatchState = 8 << 10;

// From "2024-03-09,10", "2024/3/9", "20240309" or "2024年3月9日".
std::string day_in(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const auto take = [&](std::size_t most) {
    text.remove_prefix(std::min(text.find_first_of(kDigits), text.size()));
    const std::string_view digits = text.substr(0, std::min(most, text.find_first_not_of(kDigits)));
    text.remove_prefix(digits.size());
    return parse_number<int>(digits).value_or(0);
  };
  text = text.substr(0, text.find(','));
  int year = 0;
  while (year < 1000 && !text.empty()) year = take(4);
  if (year < 1000) return "";
  std::string day = std::to_string(year);
  for (const int most : {12, 31}) {
    const int number = take(2);
    if (number < 1 || number > most) break;
    day += fmt::format("-{:02}", number);
  }
  return day;
}

// A player who keeps missing one point has one moment for it. A drill that has begun stays.
void keep_worst(std::vector<Moment>& moments) {
  std::ranges::stable_sort(moments, std::greater(), &Moment::points_lost);
  std::set<go::Move> missed;
  std::vector<Moment> kept;
  for (const Moment& moment : moments) {
    const bool is_worst = missed.size() < kMomentsOfSide && missed.insert(moment.better).second;
    if (is_worst || moment.drill.first_day != 0) kept.push_back(moment);
  }
  moments = std::move(kept);
}

void add_losses(const SavedGame& game, GameSummary& summary) {
  for (const int node : game.tree().main_line()) {
    const NodeFacts& facts = game[node];
    if (node == 0 || !facts.play || !facts.fault.empty()) continue;
    const std::optional<review::PositionReview>& before = game[facts.parent].analysis;
    const review::PlayedMove* played = before ? before->find_played(facts.play->move) : nullptr;
    if (played == nullptr) continue;
    const review::Verdict verdict = review::judge_move(*before, *played, /*has_score=*/true);
    SideSummary& side = summary.sides[facts.play->color == go::Color::kBlack ? 0 : 1];
    side.by_phase[phase_of(facts.moves, game.size())].add({1, verdict.points_lost});
    if (verdict.grade < review::Grade::kInaccuracy) continue;
    side.by_kind[static_cast<int>(played->kind)].add({1, verdict.points_lost});
    if (verdict.grade < review::Grade::kMistake) continue;
    side.moments.push_back({facts.id, facts.moves, verdict.points_lost, played->kind, played->move,
                            verdict.better.move, read_drill(game.tree().nodes[node])});
  }
  for (SideSummary& side : summary.sides) keep_worst(side.moments);
}

}  // namespace

int phase_of(int move_number, go::BoardSize size) {
  return static_cast<int>(std::ranges::count_if(
      kPhaseEnds, [&](double end) { return move_number > end * size.area(); }));
}

DrillState read_drill(const go::SgfNode& node) {
  const std::vector<int> numbers =
      parse_counts(node.text(kDrillProperty)).value_or(std::vector<int>());
  return numbers.size() == 3 ? DrillState{numbers[0], numbers[1], numbers[2]} : DrillState();
}

void write_drill(const DrillState& state, go::SgfNode& node) {
  node.remove(kDrillProperty);
  node.add(kDrillProperty,
           fmt::format("{},{},{}", state.successes, state.due_day, state.first_day));
}

std::string GameSummary::known_day() const {
  if (!day.empty() || arrival_seconds == 0) return day;
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(
      std::chrono::sys_seconds(std::chrono::seconds(arrival_seconds))));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::optional<go::Color> GameSummary::winner() const {
  const std::string lower = to_lower(result);
  const auto starts_with = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return lower.starts_with(word); });
  };
  if (lower == "b" || starts_with({"b+", "b ", "black", "黒", "黑", "흑"}))
    return go::Color::kBlack;
  if (lower == "w" || starts_with({"w+", "w ", "white", "白", "백"})) return go::Color::kWhite;
  if (lower == "0" || starts_with({"draw", "jigo"})) return go::Color::kEmpty;
  return std::nullopt;
}

GameSummary summarise(const SavedGame& game) {
  const go::SgfNode& root = game.tree().root();
  const auto text = [&](std::string_view name) { return one_line(root.text(name)); };
  const Arrival arrival = read_arrival(root);
  GameSummary summary{.sides = {{{text("PB"), text("BR")}, {text("PW"), text("WR")}}},
                      .day = day_in(text("DT")),
                      .result = text("RE"),
                      .event = text("EV"),
                      .width = game.size().width,
                      .height = game.size().height,
                      .moves = game[game.last_node()].moves,
                      .is_reviewed = game.is_reviewed(),
                      .has_score = game.net() && game.net()->has_score,
                      .arrival_hash = arrival.hash,
                      .arrival_seconds = arrival.seconds,
                      .original_hash = read_original(root).value_or(Original()).hash,
                      .match = root.text(kMatchProperty).substr(0, kLongestMatchState)};
  if (summary.is_reviewed && summary.has_score) add_losses(game, summary);
  return summary;
}

bool is_older(const ListedGame* a, const ListedGame* b) {
  const auto place = [](const ListedGame* game) {
    return std::tuple(game->summary.known_day(), game->summary.arrival_seconds,
                      std::string_view(game->id));
  };
  return place(a) < place(b);
}

}  // namespace kiai::library
