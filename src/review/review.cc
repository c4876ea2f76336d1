// What a review knows. Its searches are in reviewer.cc, and each form has a file.
#include "review/review.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/options/options.h"
#include "go/notation.h"
#include "net/model/named_nets.h"
#include "review/kinds.h"

namespace kiai::review {
namespace {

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
            ? "The built-in net is small, and can misjudge whether a large group lives. In club "
              "games its lead was 1.4 points from a far stronger net's on average. That net "
              "confirmed 69 in 70 of the mistakes that it lists, and it listed 8 in 10 of the "
              "worst."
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

}  // namespace

NetFacts facts_of(const backend::Model& model, const go::Position& game, bool is_built_in) {
  return {model.name, model.codec->traits().has_score, caveats_of(game, model, is_built_in)};
}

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

Review::Review(const go::Game& game, const backend::Model& model, const ReviewSettings& settings)
    : Review(game, facts_of(model, game.position(), settings.has_built_in_net), settings.listed) {}

Review::Review(go::Game game, NetFacts net, int listed)
    : game_(std::move(game)),
      walked_(size(), game_.position().rules()),
      listed_(listed),
      net_(std::move(net)) {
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

void Review::set(int turn, PositionReview found) {
  if (turn < move_count()) found.to_move = move(turn + 1).color;
  turns_[turn] = std::move(found);
}

std::optional<PlayedMove> Review::played(int number) const {
  const std::optional<PositionReview>& before = turns_[number - 1];
  const std::optional<PositionReview>& after = turns_[number];
  if (!before || !is_answered(number)) return std::nullopt;
  if (const PlayedMove* known = before->find_played(move(number).move)) return *known;
  if (!after) return std::nullopt;
  return PlayedMove{move(number).move, {after->win_rate, after->lead}, after->candidates[0].line};
}

// The turn's move, if only the search of the next turn knows it.
std::optional<PlayedMove> Review::unlisted_move(int turn) const {
  if (turn == move_count() || turns_[turn]->find_played(move(turn + 1).move) != nullptr)
    return std::nullopt;
  return played(turn + 1);
}

PositionReview Review::settled(int turn) const {
  PositionReview found = *turns_[turn];
  std::optional<PlayedMove> next = unlisted_move(turn);
  if (!next) return found;
  next->kind = kind_of(position(turn), found, *next, turns_[turn + 1]->ownership, has_score());
  found.played.push_back(std::move(*next));
  return found;
}

std::vector<Candidate> Review::candidates(int turn) const {
  PositionReview found = *turns_[turn];
  if (std::optional<PlayedMove> next = unlisted_move(turn))
    found.played.push_back(std::move(*next));
  return shown_candidates(found, turn < move_count() ? move(turn + 1).move : go::kNoMove,
                          has_score());
}

std::optional<Verdict> Review::verdict(int number) const {
  const std::optional<PlayedMove> known = played(number);
  if (!known) return std::nullopt;
  Verdict verdict = judge_move(*turns_[number - 1], *known, has_score());
  verdict.number = number;
  return verdict;
}

std::vector<Verdict> Review::mistakes() const {
  struct Miss {
    std::size_t entry;
    int number;
  };
  const auto cost = [this](const Verdict& verdict) { return verdict.cost(has_score()); };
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
