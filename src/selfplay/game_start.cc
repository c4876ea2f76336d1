#include "selfplay/game_start.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/options/options.h"
#include "go/rules/handicap.h"
#include "selfplay/draws.h"

namespace kiai::selfplay {
namespace {

constexpr int kFewestTrials = 3;
constexpr int kMostTrials = 10;
// A net misjudges a large lead, so the komi is corrected twice.
constexpr int kKomiFits = 2;
constexpr float kHandicapKomi = 0.5F;

int draw_move_count(float mean_share, go::BoardSize size, Random& random) {
  return static_cast<int>(random.exponential() * mean_share * static_cast<float>(size.area()));
}

bool takes_handicap(go::BoardSize size) { return go::max_fixed_handicap(size) > 0; }

// Every mixture can come, and Japanese rules most often.
go::Rules draw_rules(float komi, Random& random) {
  const bool is_territory = random.chance(0.5);
  const go::Tax usual_tax = is_territory ? go::Tax::kSeki : go::Tax::kNone;
  const go::KoRule usual_ko = is_territory ? go::KoRule::kSimple : go::KoRule::kPositional;
  return {.ko = random.chance(0.25) ? usual_ko : static_cast<go::KoRule>(random.below(3)),
          .suicide = random.chance(0.3),
          .komi = komi,
          .scoring = is_territory ? go::Scoring::kTerritory : go::Scoring::kArea,
          .tax = random.chance(0.5) ? usual_tax : static_cast<go::Tax>(random.below(3)),
          .button = !is_territory && random.chance(0.25),
          .friendly_pass = !is_territory && random.chance(0.5)};
}

}  // namespace

void StartParams::declare(Options& options) {
  komi.declare(options);
  options.add("opening-share", opening_share, {0, 1},
              "Mean number of first moves played from the raw policy, over the board's area");
  options.add("fork-share", fork_share, {0, 0.9F},
              "Share of games that branch off the one before, by an odd move and at a fair komi");
  options.add("fork-depth", fork_depth, {0, 2},
              "Mean number of moves before a fork, over the board's area");
  options.add("handicap-share", handicap_share, {0, 1}, "Share of games with a handicap");
  options.add_or_auto(
      "most-handicap", most_handicap, 9,
      "Handicap games have from 2 to this many stones; auto is one for every 40 points");
  options.add("fair-handicap-share", fair_handicap_share, {0, 1},
              "Share of them at the komi that the net finds fair; the rest have 0.5");
  book.declare(options);
}

void StartParams::check(const std::vector<go::BoardSize>& sizes) const {
  if (most_handicap == 1)
    throw UsageError("one stone is no handicap; give most-handicap 2 or more");
  if (handicap_share > 0 && std::ranges::none_of(sizes, takes_handicap)) {
    throw UsageError("a handicap needs a board of 7x7 or more; leave handicap-share out");
  }
}

GameStart::GameStart(const StartParams& params, data::GameRecord blank,
                     const data::GameRecord& previous, OpeningBook* book, Random& random)
    : record_(std::move(blank)) {
  komi_offset_ = params.komi.draw(record_.rules.komi, random) - record_.rules.komi;
  record_.rules.komi += komi_offset_;
  if (!previous.turns.empty() && happens(params.fork_share, random)) {
    fork(params, previous, random);
    return;
  }
  if (takes_handicap(record_.size) && happens(params.handicap_share, random)) {
    give_handicap(params, random);
  } else if (book != nullptr && happens(params.book.share, random)) {
    for (const go::Move move : book->deal()) add_move(move);
    is_from_book_ = true;
    return;
  }
  if (happens(params.other_rules_share, random)) {
    record_.rules = draw_rules(record_.rules.komi, random);
  }
  policy_moves_ = draw_move_count(params.opening_share, record_.size, random);
}

void GameStart::fork(const StartParams& params, const data::GameRecord& parent, Random& random) {
  const int depth = std::min(draw_move_count(params.fork_depth, record_.size, random),
                             static_cast<int>(parent.turns.size()) - 1);
  record_.handicap = parent.handicap;
  // Under other rules the parent's moves might not be legal.
  const float komi = record_.rules.komi;
  record_.rules = parent.rules;
  record_.rules.komi = komi;
  for (int i = 0; i < depth; ++i) add_move(parent.turns[i].move);

  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = position().legal_moves(buffer);
  trials_.assign(legal.begin(), legal.end() - 1);
  random.shuffle(std::span(trials_));
  const int trials = kFewestTrials + random.below(kMostTrials - kFewestTrials + 1);
  trials_.resize(std::min<std::size_t>(trials_.size(), trials));
  ask_for_fair_komi();
}

void GameStart::give_handicap(const StartParams& params, Random& random) {
  const go::BoardSize size = record_.size;
  const int wanted = params.most_handicap > 0 ? params.most_handicap : size.area() / 40;
  const int most = std::clamp(wanted, 2, go::max_fixed_handicap(size));
  record_.handicap = go::fixed_handicap_points(size, 2 + random.below(most - 1));
  if (happens(params.fair_handicap_share, random)) {
    ask_for_fair_komi();
  } else {
    record_.rules.komi = kHandicapKomi;
  }
}

void GameStart::ask_for_fair_komi() {
  record_.rules.komi -= komi_offset_;
  komi_fits_left_ = kKomiFits;
}

go::Position GameStart::position() const {
  go::Position position = record_.start();
  for (const data::GameRecord::Turn& turn : record_.turns) position.play(turn.move);
  return position;
}

std::optional<go::Position> GameStart::question() const {
  if (trials_.empty() && komi_fits_left_ == 0) return std::nullopt;
  go::Position asked = position();
  if (!trials_.empty()) asked.play(trials_.back());
  return asked;
}

void GameStart::answer(const net::Prediction& prediction) {
  if (!trials_.empty()) {
    if (best_trial_ == go::kNoMove || -prediction.value() > best_value_) {
      best_trial_ = trials_.back();
      best_value_ = -prediction.value();
    }
    trials_.pop_back();
    if (trials_.empty()) add_move(best_trial_);
    return;
  }
  const auto area = static_cast<float>(record_.size.area());
  float& komi = record_.rules.komi;
  const float lead = prediction.lead * static_cast<float>(go::sign_of(position().to_move()));
  komi += round_to_half(lead);
  if (--komi_fits_left_ == 0) komi += komi_offset_;
  komi = std::clamp(komi, -area, area);
}

}  // namespace kiai::selfplay
