#include "app/study/findings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace kiai::app {
namespace {

constexpr std::size_t kGamesWithFindings = 12;
constexpr double kSecondsBetweenSaves = 2;
// A huge record is saved less often, so that saving takes at most this share of the time.
constexpr double kShareForSaving = 0.05;

library::AnalysingNet label_of(const Engine& engine) {
  return {engine.identity, engine.name, engine.has_score()};
}

review::PositionReview merged(review::PositionReview deeper, const review::PositionReview& other) {
  for (const review::PlayedMove& played : other.played) {
    if (deeper.find_played(played.move) == nullptr) deeper.played.push_back(played);
  }
  if (deeper.ownership.empty()) deeper.ownership = other.ownership;
  return deeper;
}

}  // namespace

bool takes_analysis_of(const library::SavedGame& game, const Engine& engine) {
  return !game.net() || game.net()->identity == engine.identity;
}

const Findings::GameFindings* Findings::find(const std::string& id) const {
  const auto found = std::ranges::find(games_, id, &GameFindings::id);
  return found == games_.end() ? nullptr : &*found;
}

Findings::GameFindings& Findings::findings_of(const std::string& id, const Engine& engine) {
  const auto found = std::ranges::find(games_, id, &GameFindings::id);
  if (found == games_.end()) {
    games_.push_front({id, label_of(engine)});
  } else {
    games_.splice(games_.begin(), games_, found);
  }
  if (games_.size() > kGamesWithFindings) {
    save(games_.back());
    games_.pop_back();
  }
  if (games_.front().net.identity != engine.identity) {
    save(games_.front());
    games_.front() = {id, label_of(engine)};
  }
  games_.front().awaits_save = true;
  return games_.front();
}

Findings::Known Findings::at(const OpenGame& game, int node) const {
  const library::NodeFacts& facts = (*game)[node];
  const Known stored = facts.analysis ? Known{&*facts.analysis, game->net()->has_score} : Known();
  const GameFindings* fresh = find(game.id);
  if (fresh == nullptr) return stored;
  const auto found = fresh->nodes.find(facts.id);
  if (found == fresh->nodes.end() || found->second.stamp != facts.stamp) return stored;
  const bool is_outdone = facts.analysis && (game->net()->identity != fresh->net.identity ||
                                             facts.analysis->visits > found->second.review.visits);
  return is_outdone ? stored : Known{&found->second.review, fresh->net.has_score};
}

void Findings::add(const OpenGame& game, int node, review::PositionReview found,
                   const Engine& engine) {
  GameFindings& findings = findings_of(game.id, engine);
  const library::NodeFacts& facts = (*game)[node];
  if (found.to_move != facts.to_move || (facts.analysis && !takes_analysis_of(*game, engine)))
    return;
  if (const review::PositionReview* old = at(game, node).review) {
    found = old->visits > found.visits ? merged(*old, found) : merged(std::move(found), *old);
  }
  findings.nodes[facts.id] = {facts.stamp, std::move(found)};
}

void Findings::mark_as_reviewed(const OpenGame& game, const Engine& engine) {
  GameFindings& findings = findings_of(game.id, engine);
  findings.reviewed_stamp = (*game)[game->last_node()].stamp;
  save(findings);
}

void Findings::start_again(const std::string& id, const Engine& engine) {
  library_.change(
      id, [&](library::Edit& edit) { library::start_analysis(label_of(engine), edit.tree()); });
  games_.remove_if([&](const GameFindings& game) { return game.id == id; });
}

void Findings::save(GameFindings& game) {
  if (!game.awaits_save) return;
  try {
    library_.change(game.id, [&](library::Edit& edit) {
      const library::SavedGame& record = edit.game();
      if (record.net() && record.net()->identity != game.net.identity) return;
      if (!record.net()) library::start_analysis(game.net, edit.tree());
      for (const auto& [id, finding] : game.nodes) {
        const std::optional<int> node = finding.is_saved ? std::nullopt : record.find(id);
        if (!node || record[*node].stamp != finding.stamp) continue;
        const std::optional<review::PositionReview>& stored = record[*node].analysis;
        if (stored && stored->visits > finding.review.visits) continue;
        library::store_analysis(record, *node, finding.review, edit.tree());
      }
      if (game.reviewed_stamp == record[record.last_node()].stamp)
        library::mark_as_reviewed(record, edit.tree());
    });
    for (auto& [id, finding] : game.nodes) finding.is_saved = true;
    game.awaits_save = false;
    game.failure.clear();
  } catch (const Error& error) {
    game.failure = std::string("the analysis cannot be saved: ") + error.what();
    // A full disk may clear by itself. A game that is gone, or too large, waits for more findings.
    game.awaits_save = dynamic_cast<const UsageError*>(&error) == nullptr;
  }
}

void Findings::save() {
  const Stopwatch watch;
  for (GameFindings& game : games_) save(game);
  save_seconds_ = watch.seconds();
  since_save_ = {};
}

void Findings::save_if_due() {
  if (since_save_.seconds() > std::max(kSecondsBetweenSaves, save_seconds_ / kShareForSaving))
    save();
}

std::string Findings::failure(const std::string& id) const {
  const GameFindings* game = find(id);
  return game == nullptr ? "" : game->failure;
}

}  // namespace kiai::app
