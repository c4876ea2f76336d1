#include "app/study/reviews.h"

#include <algorithm>
#include <utility>

namespace kiai::app {
namespace {

std::uint64_t end_stamp_of(const OpenGame& game) { return (*game)[game->last_node()].stamp; }

std::vector<std::optional<review::PositionReview>> known_turns(const OpenGame& game,
                                                               std::span<const int> nodes,
                                                               const Findings& findings) {
  std::vector<std::optional<review::PositionReview>> turns;
  for (const int node : nodes) {
    const review::PositionReview* known = node < 0 ? nullptr : findings.at(game, node).review;
    turns.push_back(known == nullptr ? std::nullopt : std::optional(*known));
  }
  return turns;
}

}  // namespace

review::Review known_review(const OpenGame& game, const Findings& findings, review::NetFacts net) {
  review::Review review(game->file().game, std::move(net), review::ReviewSettings().listed);
  std::vector<std::optional<review::PositionReview>> turns =
      known_turns(game, library::nodes_of_turns(*game), findings);
  turns.resize(review.move_count() + 1);
  for (int turn = 0; turn <= review.move_count(); ++turn) {
    if (turns[turn]) review.set(turn, std::move(*turns[turn]));
  }
  return review;
}

void Reviews::follow(const Engine& chosen) {
  if (reviewer_ && chosen.identity == engine_.identity) return;
  for (const auto& [id, job] : std::exchange(jobs_, {})) {
    if (job.is_queued) queue_.push_front(id);
  }
  failures_.clear();
  reviewer_.reset();
  engine_ = chosen;
  reviewer_.emplace(*engine_.pool, review::ReviewSettings());
}

void Reviews::drop(const std::string& id) {
  const auto job = jobs_.find(id);
  if (job == jobs_.end()) return;
  reviewer_->drop(*job->second.review);
  jobs_.erase(job);
}

void Reviews::start(const OpenGame& game, std::int64_t visits, bool is_queued) {
  drop(game.id);
  const std::vector<int> nodes = library::nodes_of_turns(*game);
  const auto on_turn = [this, game, nodes](const review::Review& review, int turn) {
    // The verdict on the move before rests on this turn too.
    for (const int known : {turn - 1, turn}) {
      if (known < 0 || known >= std::ssize(nodes) || nodes[known] < 0 || !review.at(known))
        continue;
      findings_.add(game, nodes[known], review.settled(known), engine_);
    }
  };
  const auto on_done = [this, game](const review::Review& /*review*/) {
    findings_.mark_as_reviewed(game, engine_);
    if (const std::string failure = findings_.failure(game.id); !failure.empty())
      failures_[game.id] = failure;
    jobs_.erase(game.id);
  };
  const auto on_sketch = [this, game, nodes](int turn, review::Outlook outlook) {
    if (turn >= std::ssize(nodes) || nodes[turn] < 0) return;
    jobs_.at(game.id).sketch[std::to_string((*game)[nodes[turn]].id)] = {
        {"winRate", rounded(outlook.win_rate, 4)}, {"lead", rounded(outlook.lead, 2)}};
  };
  review::Reviewer::Listener listener{on_turn, on_done};
  if (!is_queued) listener.on_sketch = on_sketch;  // No page shows a queued game.
  try {
    const review::Review& review = reviewer_->add(game->file().game, std::move(listener),
                                                  {visits, known_turns(game, nodes, findings_)});
    if (!is_queued) reviewer_->prefer(review);
    jobs_.emplace(game.id, Job{&review, end_stamp_of(game), is_queued});
  } catch (const Error& error) {
    failures_[game.id] = error.what();
  }
}

void Reviews::want(const OpenGame& game, const Engine& engine) {
  follow(engine);
  const auto job = jobs_.find(game.id);
  if (job != jobs_.end() && job->second.end_stamp == end_stamp_of(game)) {
    if (std::exchange(job->second.is_queued, false)) reviewer_->prefer(*job->second.review);
    return;
  }
  drop(game.id);
  if (game->is_reviewed()) failures_.erase(game.id);
  if (game->is_reviewed() || failures_.contains(game.id) || !takes_analysis_of(*game, engine_))
    return;
  start(game, 0, /*is_queued=*/false);
}

void Reviews::redo(const std::string& id, std::int64_t visits) {
  follow(nets_.load(nets_.chosen()));
  const library::GameHandle record = library_.open(id);
  engine_.pool->model().require_size(record->size());
  if (!takes_analysis_of(*record, engine_)) findings_.start_again(id, engine_);
  failures_.erase(id);
  start({id, library_.open(id)}, visits, /*is_queued=*/false);
}

void Reviews::queue(std::deque<std::string> ids) {
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    const auto [id, state] = *job++;
    if (state.is_queued) drop(id);
  }
  for (const std::string& id : ids) failures_.erase(id);
  queue_ = std::move(ids);
}

int Reviews::queued() const {
  return static_cast<int>(std::ssize(queue_) + std::ranges::count_if(jobs_, [](const auto& job) {
                            return job.second.is_queued;
                          }));
}

std::string Reviews::failure(const std::string& id) const {
  const auto found = failures_.find(id);
  return found == failures_.end() ? "" : found->second;
}

Json Reviews::sketch(const std::string& id) const {
  const auto job = jobs_.find(id);
  return job == jobs_.end() ? Json::object() : job->second.sketch;
}

void Reviews::start_queued() {
  const std::string id = std::move(queue_.front());
  queue_.pop_front();
  try {
    follow(nets_.load(nets_.chosen()));
    const library::GameHandle record = library_.open(id);
    if (jobs_.contains(id) || (record->is_reviewed() && record->net()->has_score)) return;
    if (!takes_analysis_of(*record, engine_)) {
      throw Error("it has analysis by " + record->net()->name + "; open it to replace that");
    }
    start({id, record}, 0, /*is_queued=*/true);
  } catch (const Error& error) {
    failures_[id] = error.what();
  }
}

bool Reviews::work(Seconds patience) {
  if (!queue_.empty() && (!reviewer_ || reviewer_->wants_game())) start_queued();
  if (jobs_.empty()) return !queue_.empty();
  try {
    reviewer_->advance(patience);
  } catch (const Error& error) {
    for (const auto& [id, job] : std::exchange(jobs_, {})) failures_[id] = error.what();
    queue_.clear();
    reviewer_.emplace(*engine_.pool, review::ReviewSettings());
  }
  return true;
}

}  // namespace kiai::app
