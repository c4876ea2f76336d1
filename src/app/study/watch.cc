#include "app/study/watch.h"

#include <algorithm>
#include <utility>

#include "app/calls.h"
#include "go/counting/scoring.h"
#include "review/reviewer.h"

namespace kiai::app {
namespace {

// Multiples of a review's visits.
constexpr int kFirstRound = 2;
constexpr int kLastRound = 256;

// The record's next move, if the node has one.
std::vector<go::Move> next_moves(const library::SavedGame& game, int node) {
  const std::vector<int>& children = game.tree().nodes[node].children;
  const std::optional<go::Game::Play> play =
      children.empty() ? std::nullopt : game[children[0]].play;
  if (!play || !game.child_with(node, {game[node].to_move, play->move})) return {};
  return {play->move};
}

}  // namespace

go::Rules with_friendly_pass(go::Rules rules) {
  if (go::must_capture_dead(rules)) rules.friendly_pass = true;
  return rules;
}

Watch::Watch(OpenGame game, int node, Engine engine, const Findings& findings)
    : game_(std::move(game)), node_(node), engine_(std::move(engine)) {
  const library::NodeFacts& facts = (*game_)[node];
  try {
    add_subject(node, next_moves(*game_, node), findings);
    if (node > 0 && facts.play &&
        game_->child_with(facts.parent, {(*game_)[facts.parent].to_move, facts.play->move})) {
      add_subject(facts.parent, {facts.play->move}, findings);
    }
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

void Watch::add_subject(int node, std::vector<go::Move> played, const Findings& findings) {
  if ((*game_)[node].analysis && !takes_analysis_of(*game_, engine_)) return;
  const review::PositionReview* known = findings.at(game_, node).review;
  const bool is_parent = node != node_;
  const bool is_whole =
      known != nullptr && (played.empty() || known->find_played(played[0]) != nullptr);
  go::Position position = game_->game_at(node).position();
  position.set_rules(with_friendly_pass(position.rules()));
  Subject& subject =
      subjects_.emplace_back(engine_, std::move(position), std::move(played), is_parent);
  if (!is_whole) return;
  subject.known_visits = known->visits;
  // Stored analysis lacks the ownership, which a first round brings.
  if (is_parent || !known->ownership.empty()) subject.done_visits = known->visits;
}

bool Watch::follows(const OpenGame& game, int node, const Engine& engine) const {
  return game.id == game_.id && engine.identity == engine_.identity &&
         (*game)[node].id == (*game_)[node_].id && (*game)[node].stamp == (*game_)[node_].stamp &&
         next_moves(*game, node) == next_moves(*game_, node_) &&
         takes_analysis_of(*game, engine) == takes_analysis_of(*game_, engine);
}

void Watch::renew(OpenGame game, int node, int extra_depth) {
  game_ = std::move(game);
  node_ = node;
  extra_depth_ = extra_depth;
  since_renewal_ = {};
}

bool Watch::has_lapsed() const { return since_renewal_.seconds() > kSecondsOfInterest; }

// 0 once it is deep enough.
std::int64_t Watch::next_visits(const Subject& subject) const {
  const std::int64_t usual = review::usual_visits(engine_.pool->model());
  if (subject.done_visits == 0) return kFirstRound * usual;
  const std::int64_t reached = std::max(subject.done_visits, subject.known_visits);
  const std::int64_t limit = std::max(kLastRound * usual, subject.known_visits)
                             << (2 * extra_depth_);
  return reached < limit ? std::min(2 * reached, limit) : 0;
}

bool Watch::has_first_results() const {
  return !failure_.empty() || std::ranges::count(subjects_, 0, &Subject::done_visits) == 0;
}

bool Watch::is_done() const {
  return !failure_.empty() || std::ranges::all_of(subjects_, [&](const Subject& subject) {
    return next_visits(subject) == 0;
  });
}

// One round runs at a time: the running one, or else the shallowest that is left.
void Watch::work(Seconds patience, Findings& findings) {
  const auto urgency = [&](const Subject& subject) {
    return std::tuple(!subject.look.is_running(), next_visits(subject) == 0,
                      subject.done_visits > 0, next_visits(subject));
  };
  Subject& subject = *std::ranges::min_element(subjects_, {}, urgency);
  try {
    if (!subject.look.is_running()) subject.look.start(next_visits(subject));
    std::optional<review::PositionReview> found = subject.look.advance(patience);
    if (!found) return;
    subject.done_visits = subject.look.visits();
    findings.add(game_, subject.is_parent ? (*game_)[node_].parent : node_, std::move(*found),
                 engine_);
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

}  // namespace kiai::app
