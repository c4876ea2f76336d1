#include "app/study/game_json.h"

#include "base/text/utf8.h"
#include "library/game/origin.h"

namespace kiai::app {
namespace {

// What a node lacks is left out, since a record may have very many.
Json node_json(const library::SavedGame& game, int node) {
  const library::NodeFacts& facts = game[node];
  const go::SgfNode& properties = game.tree().nodes[node];
  Json json{{"id", facts.id},
            {"parent", facts.parent},
            {"moves", facts.moves},
            {"toMove", go::sign_of(facts.to_move)}};
  if (facts.play)
    json["play"] = {{"color", go::sign_of(facts.play->color)},
                    {"move", move_json(facts.play->move)}};
  for (const go::Game::Stone& stone : facts.changes)
    json["changes"].push_back({stone.point, go::sign_of(stone.color)});
  if (facts.captures[0] + facts.captures[1] > 0) json["captures"] = facts.captures;
  if (properties.has("C")) json["comment"] = properties.text("C");
  if (properties.has("N")) json["title"] = one_line(properties.text("N"));
  if (!facts.fault.empty()) json["fault"] = facts.fault;
  for (const library::Mark& mark : library::marks_of(properties, game.size())) {
    json["marks"].push_back(
        {{"kind", mark.kind}, {"point", mark.point}, {"text", mark.text}, {"end", mark.end}});
  }
  return json;
}

// The search of its parent and that search's entry for its move, if both are known.
std::pair<Findings::Known, const review::PlayedMove*> evidence_on(const OpenGame& game, int node,
                                                                  const Findings& findings) {
  const library::NodeFacts& facts = (*game)[node];
  if (node == 0 || !facts.play || facts.play->color != (*game)[facts.parent].to_move) return {};
  const Findings::Known before = findings.at(game, facts.parent);
  return {before,
          before.review == nullptr ? nullptr : before.review->find_played(facts.play->move)};
}

// Whether it sets up a position with both colours, and is no game between players.
bool is_problem(const library::SavedGame& game) {
  const go::SgfNode& root = game.tree().root();
  if (root.has(library::kMatchProperty) || !root.text("RE").empty()) return false;
  for (const int node : game.tree().main_line()) {
    const go::SgfNode& properties = game.tree().nodes[node];
    if (properties.has("AB") && properties.has("AW")) return true;
    if (game[node].play) break;
  }
  return false;
}

}  // namespace

Json tree_json(const library::SavedGame& game) {
  const go::SgfNode& root = game.tree().root();
  const std::optional<library::Original> original = library::read_original(root);
  const bool may_be_misread = original && (original->is_doubtful || original->encoding != "UTF-8");
  Json json{{"width", game.size().width},
            {"height", game.size().height},
            {"komi", game.rules().komi},
            {"rules", go::format_rules(game.rules())},
            {"encoding", may_be_misread ? Json(original->encoding) : Json()},
            {"notes", library::notes_of(game.file())},
            {"isProblem", is_problem(game)},
            {"isOpenMatch", root.has(library::kMatchProperty) && !root.has("RE")}};
  for (const char* name : {"PB", "BR", "PW", "WR", "RE", "DT", "EV"})
    json["info"][name] = one_line(root.text(name));
  json["info"]["GC"] = root.text("GC");
  for (int node = 0; node < game.node_count(); ++node)
    json["nodes"].push_back(node_json(game, node));
  return json;
}

Json outlooks_json(const OpenGame& game, const Findings& findings) {
  Json json = Json::object();
  for (int node = 0; node < game->node_count(); ++node) {
    Json outlook;
    const auto set = [&](review::Outlook figures) {
      outlook["winRate"] = rounded(figures.win_rate, 4);
      outlook["lead"] = rounded(figures.lead, 2);
    };
    if (const auto [before, played] = evidence_on(game, node, findings); played != nullptr) {
      set(played->after);
      outlook["grade"] =
          review::grade_name(review::judge_move(*before.review, *played, before.has_score).grade);
    }
    if (const review::PositionReview* found = findings.at(game, node).review)
      set({found->win_rate, found->lead});
    if (!outlook.is_null()) json[std::to_string((*game)[node].id)] = std::move(outlook);
  }
  return json;
}

Json analysis_json(const OpenGame& game, int node, const Findings& findings) {
  const auto [found, has_score] = findings.at(game, node);
  if (found == nullptr) return nullptr;
  const std::vector<int>& children = game->tree().nodes[node].children;
  const std::optional<go::Game::Play> next =
      children.empty() ? std::nullopt : (*game)[children[0]].play;
  Json candidates = Json::array();
  for (const review::Candidate& candidate :
       review::shown_candidates(*found, next ? next->move : go::kNoMove, has_score)) {
    candidates.push_back({{"move", move_json(candidate.move)},
                          {"visits", candidate.visits},
                          {"winRate", rounded(candidate.win_rate, 4)},
                          {"lead", rounded(candidate.lead, 2)},
                          {"line", line_json(candidate.line)}});
  }
  return {{"visits", found->visits},
          {"winRate", rounded(found->win_rate, 4)},
          {"lead", rounded(found->lead, 2)},
          {"hasScore", has_score},
          {"candidates", std::move(candidates)},
          {"ownership", rounded_json(found->ownership, 2)}};
}

Json move_verdict_json(const OpenGame& game, int node, const Findings& findings) {
  const auto [before, played] = evidence_on(game, node, findings);
  return played == nullptr ? Json() : verdict_json(*before.review, *played, before.has_score);
}

Json mistakes_json(const OpenGame& game, const review::Review& review, const Findings& findings) {
  const std::vector<int> nodes = game->tree().move_nodes();
  Json mistakes = Json::array();
  for (const review::Verdict& mistake : review.mistakes()) {
    const int node = nodes.at(mistake.number - 1);
    Json json = move_verdict_json(game, node, findings);
    if (json.is_null()) continue;
    json["node"] = (*game)[node].id;
    json["repeats"] = mistake.repeats;
    mistakes.push_back(std::move(json));
  }
  return mistakes;
}

}  // namespace kiai::app
