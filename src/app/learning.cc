#include "app/learning.h"

#include <algorithm>

#include "app/library_calls.h"
#include "library/progress/drills.h"
#include "review/kinds.h"

namespace kiai::app {
namespace {

constexpr std::size_t kPlayersOffered = 200;
constexpr std::size_t kFailuresShown = 3;

int today_of(const Request& request) {
  return static_cast<int>(integer_from(request["today"], "the day", {1, 1'000'000}));
}

Json losses_json(std::string_view name, const library::Losses& losses) {
  return {{"name", name}, {"moves", losses.moves}, {"points", rounded(losses.points, 1)}};
}

Json moment_json(const library::PlayerReport::CostlyMoment& costly) {
  const library::Moment& moment = *costly.moment;
  return {{"game", listed_game_json(*costly.game)},
          {"node", moment.node},
          {"number", moment.number},
          {"move", move_json(moment.played)},
          {"pointsLost", rounded(moment.points_lost, 1)},
          {"kind", moment.kind == review::Kind::kOther ? "" : review::kind_name(moment.kind)}};
}

Json figures_json(const library::PlayerReport& report) {
  Json json{{"player", report.name},
            {"games", report.games.size()},
            {"unreviewed", report.unreviewed.size()},
            {"total", losses_json("", report.total)},
            {"trend", Json::array()},
            {"costliest", Json::array()}};
  for (int phase = 0; phase < library::kPhases; ++phase) {
    json["phases"].push_back(losses_json(library::phase_name(phase), report.by_phase[phase]));
  }
  for (const review::Kind kind : review::kKindsInOrder) {
    json["kinds"].push_back(
        losses_json(review::kind_name(kind), report.by_kind[static_cast<int>(kind)]));
  }
  for (const library::PlayerReport::Period& period : report.trend) {
    json["trend"].push_back({{"firstDay", period.first_day},
                             {"lastDay", period.last_day},
                             {"games", period.games},
                             {"losses", losses_json("", period.losses)}});
  }
  for (const auto& costly : report.costliest) json["costliest"].push_back(moment_json(costly));
  return json;
}

}  // namespace

// Without a name, it is about the player who has most games.
Json Learning::report(const Request& request) {
  const int unread = library_.refresh(kLibraryPatience);
  const std::vector<const library::ListedGame*> games = library_.games();
  std::vector<library::PlayerCount> players = library::players_in(games);
  std::string name = request.text("player");
  if (name.empty() && !players.empty()) name = players.front().name;
  const library::PlayerReport found = library::report_on(name, games);

  Json json = figures_json(found);
  json["unread"] = unread;
  json["queued"] = reviews_.queued();
  json["players"] = json["failures"] = Json::array();
  if (players.size() > kPlayersOffered) players.resize(kPlayersOffered);
  for (const library::PlayerCount& player : players)
    json["players"].push_back({{"name", player.name}, {"games", player.games}});
  for (const library::ListedGame* game : found.unreviewed) {
    const std::string failure = reviews_.failure(game->id);
    if (!failure.empty() && json["failures"].size() < kFailuresShown)
      json["failures"].push_back(game->id + ": " + failure);
  }
  const library::DrillPlan drills = library::plan_drills(name, games, today_of(request));
  json["drills"] = {{"due", drills.today.size()},
                    {"nextDay", drills.next_day ? Json(*drills.next_day) : Json()}};
  return json;
}

// The newest games go first. Without a name, the analysis stops.
Json Learning::analyse(const Request& request) {
  const std::string name = request.text("player");
  if (!name.empty() && !nets_.load(nets_.chosen()).has_score()) {
    throw UsageError("the report counts points, and this net gives no score; choose another net");
  }
  library_.refresh(Seconds::max());
  const std::vector<const library::ListedGame*> games = library_.games();
  std::deque<std::string> ids;
  for (const library::ListedGame* game : library::report_on(name, games).unreviewed)
    ids.push_front(game->id);
  reviews_.queue(std::move(ids));
  return nullptr;
}

Json Learning::next_drill(const Request& request) {
  library_.refresh(Seconds::max());
  const library::DrillPlan plan =
      library::plan_drills(request.text("player"), library_.games(), today_of(request));
  Json json{{"due", plan.today.size()},
            {"nextDay", plan.next_day ? Json(*plan.next_day) : Json()},
            {"drill", nullptr}};
  if (plan.today.empty()) return json;
  const library::PlayerReport::CostlyMoment& first = plan.today.front();
  const library::GameHandle game = library_.open(first.game->id);
  json["drill"] = moment_json(first);
  json["drill"]["position"] =
      position_json(game->game_at((*game)[game->require(first.moment->node)].parent));
  return json;
}

// Without a move, the player gives up, and gets the verdict on the game's move. Null while the
// move is being searched.
Json Learning::answer_drill(const Request& request) {
  const std::string id = request["id"].get<std::string>();
  const library::NodeId mistake = node_id_from(request["node"]);
  const int today = today_of(request);
  const library::GameHandle game = library_.open(id);
  const library::NodeFacts& facts = (*game)[game->require(mistake)];
  const review::PositionReview* stored = facts.parent >= 0 && (*game)[facts.parent].analysis
                                             ? &*(*game)[facts.parent].analysis
                                             : nullptr;
  const review::PlayedMove* original =
      stored != nullptr && facts.play ? stored->find_played(facts.play->move) : nullptr;
  if (original == nullptr) throw UsageError("that move is no longer known as a mistake");
  const bool has_score = game->net()->has_score;
  const review::Candidate best = review::judge_move(*stored, *original, has_score).better;
  const go::Move move = request.arguments.contains("move")
                            ? move_from(request["move"], game->size())
                            : original->move;

  Json verdict;
  if (move == original->move) {
    verdict = verdict_json(*stored, *original, has_score);
  } else if (move == best.move) {
    verdict = verdict_json(
        *stored, {move, {best.win_rate, best.lead}, {best.line.begin() + 1, best.line.end()}},
        has_score);
  } else {
    library::require_legal(game->game_at(facts.parent).position(), move);
    const Engine engine = nets_.load(nets_.chosen());
    const review::PositionReview* found = coach_.judge(*game, facts.parent, move, engine);
    if (found == nullptr) return nullptr;
    verdict = verdict_json(*found, found->played.front(), engine.has_score());
  }
  const bool is_right =
      move != original->move && (verdict["grade"] == review::grade_name(review::Grade::kBest) ||
                                 verdict["grade"] == review::grade_name(review::Grade::kGood));
  library::DrillState state;
  library_.change(id, [&](library::Edit& edit) {
    go::SgfNode& node = edit.tree().nodes[edit.game().require(mistake)];
    state = library::after_answer(library::read_drill(node), is_right, today);
    library::write_drill(state, node);
  });
  return {{"isRight", is_right},
          {"verdict", std::move(verdict)},
          {"best", line_json(best.line)},
          {"dueDay", state.due_day}};
}

Calls Learning::calls() {
  return {{"learn/report", [this](const Request& request) { return report(request); }},
          {"learn/analyse", [this](const Request& request) { return analyse(request); }},
          {"learn/drill", [this](const Request& request) { return next_drill(request); }},
          {"learn/answer", [this](const Request& request) { return answer_drill(request); }}};
}

}  // namespace kiai::app
