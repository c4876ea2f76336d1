#include "review/look.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "review/kinds.h"

namespace kiai::review {
namespace {

constexpr int kLookMegabytes = 96;

}  // namespace

Look::Look(search::AnalysisPool& pool, go::Position position, std::vector<go::Move> played)
    : position_(std::move(position)),
      played_(std::move(played)),
      has_score_(pool.model().codec->traits().has_score),
      of_position_(pool),
      of_move_(pool) {
  pool.model().require_size(position_.size());
  search_.tracks_ownership = pool.model().codec->traits().has_ownership;
  search_.memory_mb = kLookMegabytes;
  // With one seed, all looks share the cache of the net's outputs.
  static const std::uint64_t seed = fresh_seed();
  search_.seed = seed;
}

void Look::start(std::int64_t visits) {
  visits_ = visits;
  move_.reset();
  of_position_.start(without_last_pass(position_), search_, {.visits = visits});
  is_running_ = true;
}

std::optional<PositionReview> Look::advance(Seconds patience) {
  if (!is_running_ || !(move_ ? of_move_ : of_position_).wait_for(patience.count())) {
    return std::nullopt;
  }
  take_in();
  move_ = next_move();
  if (!move_) {
    is_running_ = false;
    return std::move(found_);
  }
  go::Position after = without_last_pass(position_);
  after.play(*move_);
  of_move_.clear();
  of_move_.start(without_last_pass(std::move(after)), search_, {.visits = visits_});
  return std::nullopt;
}

void Look::take_in() {
  const ReviewSettings usual;
  PositionReview result = position_review_of(
      (move_ ? of_move_ : of_position_).report({usual.line_length, /*ownership=*/true}),
      usual.candidates);
  if (!move_) {
    found_ = std::move(result);
    return;
  }
  const Outlook outlook{result.win_rate, result.lead};
  if (found_.played.size() == played_.size()) {
    std::ranges::find(found_.candidates, *move_, &Candidate::move)->checked = outlook;
    return;
  }
  PlayedMove played{*move_, outlook, std::move(result.candidates.front().line)};
  played.kind = kind_of(position_, found_, played, result.ownership, has_score_);
  found_.played.push_back(std::move(played));
}

// Each played move, and then each better move by which one of them would be blamed.
std::optional<go::Move> Look::next_move() const {
  if (found_.played.size() < played_.size()) return played_[found_.played.size()];
  for (const PlayedMove& played : found_.played) {
    const Verdict verdict = judge_move(found_, played, has_score_);
    if (verdict.grade >= Grade::kInaccuracy && !verdict.better.checked) return verdict.better.move;
  }
  return std::nullopt;
}

}  // namespace kiai::review
