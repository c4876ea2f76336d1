#include "app/study/study.h"

#include <fmt/format.h>

#include "app/study/game_json.h"
#include "library/game/origin.h"

namespace kiai::app {
namespace {

constexpr std::size_t kMostWatches = 4;
constexpr Range<std::int64_t> kExtraDepth{0, 4};
constexpr Range<std::int64_t> kReviewVisits{0, 100'000};

review::NetFacts net_facts(const OpenGame& game, const Engine& engine) {
  if (!takes_analysis_of(*game, engine)) return {game->net()->name, game->net()->has_score};
  review::NetFacts facts =
      review::facts_of(engine.pool->model(), game->file().game.position(), engine.is_built_in);
  facts.name = engine.name;
  return facts;
}

}  // namespace

// Starts or renews the page's searches, and says how they stand.
Json Study::search(const OpenGame& game, int node, const Request& request) {
  const std::string page = request["page"].get<std::string>();
  const Engine engine = nets_.load(nets_.chosen());
  if (request.is_set("reviews") && (*game)[game->last_node()].moves > 0)
    reviews_.want(game, engine);

  auto watch = watches_.find(page);
  if (watch == watches_.end() || !watch->second.follows(game, node, engine)) {
    watches_.erase(page);
    if (watches_.size() == kMostWatches) watches_.erase(watches_.begin());
    watch = watches_.try_emplace(page, game, node, engine, findings_).first;
  }
  watch->second.renew(game, node,
                      static_cast<int>(integer_from(request.arguments.value("depth", Json(0)),
                                                    "the depth", kExtraDepth)));

  const review::Review review = known_review(game, findings_, net_facts(game, engine));
  Json json{{"node", (*game)[node].id},
            {"net", review.net_name()},
            {"otherNet", takes_analysis_of(*game, engine) ? Json() : Json(engine.name)},
            {"hasScore", review.has_score()},
            {"caveats", review.caveats()},
            {"isReviewed", game->is_reviewed()},
            {"isReviewing", reviews_.is_running(game.id)},
            {"sketch", reviews_.sketch(game.id)},
            {"isDeepening", !watch->second.is_done()},
            {"failure", ""},
            {"outlooks", outlooks_json(game, findings_)},
            {"mistakes", mistakes_json(game, review, findings_)},
            {"analysis", analysis_json(game, node, findings_)},
            {"verdict", move_verdict_json(game, node, findings_)}};
  for (const std::string& failure :
       {watch->second.failure(), reviews_.failure(game.id), findings_.failure(game.id)}) {
    if (!failure.empty()) json["failure"] = failure;
  }
  return json;
}

// The tree is sent only if the page has another revision.
Json Study::watch(const Request& request) {
  const std::string id = request["id"].get<std::string>();
  const OpenGame game{id, library_.open(id)};
  const std::string revision =
      fmt::format("{:x} {}", game->revision(), library::notes_of(game->file()).size());
  Json json{{"revision", revision}};
  if (request.text("revision") != revision) json["tree"] = tree_json(*game);
  if (!request.is_set("searches")) {
    watches_.erase(request.text("page"));
    return json;
  }
  const int node = game->find(node_id_from(request["at"])).value_or(0);
  try {
    json["findings"] = search(game, node, request);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    json["netFailure"] = error.what();  // The game can still be read and edited.
  }
  return json;
}

std::string Study::annotated_sgf(const std::string& id) {
  findings_.save();
  const OpenGame game{id, library_.open(id)};
  go::GameFile file = game->file();
  file.notes = library::notes_of(file);
  if (!game->is_reviewed() || reviews_.is_running(id)) {
    file.notes.emplace_back(
        "This analysis is unfinished, so mistakes may be missing or unchecked.");
  }
  const Engine engine = nets_.load(nets_.chosen());
  return review::annotated_sgf(known_review(game, findings_, net_facts(game, engine)), file);
}

Calls Study::calls() {
  Calls calls;
  calls["game/watch"] = [this](const Request& request) { return watch(request); };
  calls["game/review"] = [this](const Request& request) {
    const std::string id = request["id"].get<std::string>();
    const std::int64_t visits = integer_from(request["visits"], "the visits", kReviewVisits);
    std::erase_if(watches_, [&](const auto& watch) { return watch.second.game_id() == id; });
    reviews_.redo(id, visits);
    return Json();
  };
  calls["game/annotated"] = [this](const Request& request) {
    return Json(annotated_sgf(request["id"].get<std::string>()));
  };
  return calls;
}

bool Study::work_on_first_looks(Seconds patience) {
  std::erase_if(watches_, [](const auto& watch) { return watch.second.has_lapsed(); });
  for (auto& [page, watch] : watches_) {
    if (watch.has_first_results()) continue;
    watch.work(patience, findings_);
    return true;
  }
  return false;
}

// A game's graph comes before more depth in one of its positions.
bool Study::deepen(Seconds patience) {
  bool has_worked = false;
  for (auto& [page, watch] : watches_) {
    if (watch.is_done() || reviews_.is_running(watch.game_id())) continue;
    watch.work(has_worked ? Seconds(0) : patience, findings_);
    has_worked = true;
  }
  return has_worked;
}

}  // namespace kiai::app
