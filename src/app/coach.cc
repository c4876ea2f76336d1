#include "app/coach.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/study/watch.h"
#include "review/reviewer.h"

namespace kiai::app {
namespace {

constexpr std::size_t kJudgementsKept = 16;

}  // namespace

const review::PositionReview* Coach::judge(const library::SavedGame& game, int node, go::Move move,
                                           const Engine& engine) {
  const std::string key = fmt::format("{} {} {}", game[node].stamp, move, engine.identity);
  const auto known = std::ranges::find(questions_, key, &Question::key);
  if (known != questions_.end()) {
    if (known->failure.empty()) return known->found ? &*known->found : nullptr;
    const std::string failure = known->failure;
    questions_.erase(known);
    throw Error(failure);
  }
  engine.pool->model().require_size(game.size());
  go::Position position = game.game_at(node).position();
  position.set_rules(with_friendly_pass(position.rules()));
  if (questions_.size() == kJudgementsKept) questions_.pop_back();
  Question& question = questions_.emplace_front();
  question.key = key;
  question.engine = engine;
  question.look.emplace(*engine.pool, std::move(position), std::vector{move});
  return nullptr;
}

bool Coach::work(Seconds patience) {
  const auto open =
      std::ranges::find_if(questions_, [](const Question& one) { return one.look.has_value(); });
  if (open == questions_.end()) return false;
  try {
    if (!open->look->is_running()) {
      open->look->start(review::kSecondLookDepth *
                        review::usual_visits(open->engine.pool->model()));
    }
    open->found = open->look->advance(patience);
    if (!open->found) return true;
  } catch (const Error& error) {
    open->failure = error.what();
  }
  open->look.reset();
  open->engine = {};
  return true;
}

}  // namespace kiai::app
