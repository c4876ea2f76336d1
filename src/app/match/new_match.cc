#include "app/match/new_match.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "app/match/clocks.h"
#include "base/blame.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "engine/player/levels.h"
#include "go/records/sgf/writer.h"
#include "library/progress/player_report.h"

namespace kiai::app {
namespace {

constexpr const char* kFirstLevel = "3";

struct PastMatch {
  const library::ListedGame* game;
  MatchState state;
};

// The one that began last, of those that `is_wanted`.
std::optional<PastMatch> last_match(library::Library& library,
                                    bool (*is_wanted)(const PastMatch&)) {
  std::optional<PastMatch> last;
  for (const library::ListedGame* game : library.games()) {
    if (game->summary.match.empty()) continue;
    try {
      PastMatch match{game, parse_match_state(game->summary.match)};
      if (is_wanted(match) && (!last || match.state.started > last->state.started))
        last = std::move(match);
    } catch (const UsageError&) {
      continue;  // It is only a record now.
    }
  }
  return last;
}

std::vector<engine::Level> levels_of(const Engine& engine) {
  std::vector<engine::Level> levels(engine::numbered_levels().begin(),
                                    engine::numbered_levels().end());
  if (engine.human || engine.pool->model().codec->traits().takes_profile) {
    std::ranges::copy(engine::rank_levels(), std::back_inserter(levels));
  }
  return levels;
}

// One level up after a win, and one down after a loss.
std::string adapted_level(library::Library& library) {
  const std::optional<PastMatch> last = last_match(library, [](const PastMatch& match) {
    return match.game->summary.winner() && parse_number<int>(match.state.level);
  });
  if (!last) return kFirstLevel;
  const int step = go::sign_of(*last->game->summary.winner()) * go::sign_of(last->state.human);
  const int levels = static_cast<int>(engine::numbered_levels().size());
  return std::to_string(
      std::clamp(std::clamp(*parse_number<int>(last->state.level), 1, levels) + step, 1, levels));
}

go::Game opening_of(const Request& request, const Engine& engine) {
  go::Game game(size_from(request.arguments), rules_from(request.arguments));
  const go::BoardSize size = game.position().size();
  const auto handicap =
      static_cast<int>(integer_from(request["handicap"], "the handicap", {0, go::kMaxArea}));
  blame_user([&] {
    engine.pool->model().require_size(size);
    if (handicap > 0) game.place_handicap(go::fixed_handicap_points(size, handicap));
  });
  return game;
}

go::SgfTree record_of(const go::Game& game, const MatchState& state, const std::string& player,
                      const std::string& result) {
  go::SgfInfo info{player.empty() ? "You" : one_line(player),
                   std::string(library::kEngineName) + one_line(state.level), result};
  if (state.human == go::Color::kWhite) std::swap(info.black, info.white);
  go::SgfTree tree = go::RecordFile(go::write_sgf(game, info)).read(0).tree;
  write_time_control(search::parse_time_control(state.clock), tree.root());
  write_match_state(state, tree.root());
  return tree;
}

Json start_match(library::Library& library, Nets& nets, const Request& request) {
  const Engine engine = nets.load(request["net"].get<std::string>());
  const go::Game game = opening_of(request, engine);
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  MatchState state{.human = player_from(request["human"]),
                   .level = request.text("level"),
                   .net_id = engine.id,
                   .net_name = engine.name,
                   .net_identity = engine.identity,
                   .clock = search::format_time_control(
                       search::parse_time_control(request["clock"].get<std::string>())),
                   .teaches_above = request.arguments.value("teachesAbove", 0.0),
                   .started = now.time_since_epoch().count(),
                   .at = 0};
  if (state.level.empty()) {
    library.refresh(Seconds::max());
    state.level = adapted_level(library);
  }
  if (std::ranges::count(levels_of(engine), state.level, &engine::Level::name) == 0) {
    throw UsageError("this net has no such level");
  }
  go::SgfTree tree = record_of(game, state, std::string(trim(request.text("player"))), "");
  if (!request.text("day").empty()) tree.root().add("DT", one_line(request.text("day")));
  return library.create(std::move(tree));
}

go::Game game_of_first_release(const Json& json) {
  go::Game game(size_from(json), rules_from(json));
  const go::BoardSize size = game.position().size();
  if (json.at("steps").size() > go::kMaxSgfSteps) throw UsageError("the game has too many moves");
  game.expect_handicap(static_cast<int>(
      integer_from(json.value("handicap", Json(0)), "the handicap", {0, go::kMaxArea})));
  for (const Json& step : json["steps"]) {
    if (step.contains("move")) {
      game.play(player_from(step.at("color")), move_from(step["move"], size));
      continue;
    }
    std::vector<go::Game::Stone> stones;
    for (const Json& stone : step.at("stones"))
      stones.push_back({color_from(stone.at("color")), point_from(stone.at("point"), size)});
    game.set_up(stones, player_from(step.at("color")));
  }
  return game;
}

// That release knew its nets only by their place in a list, so the player is asked for one. The
// record is the same each time, so two pages that both send it add one game.
Json adopt_match(library::Library& library, const Request& request) {
  const go::Game game = blame_user([&] { return game_of_first_release(request["game"]); });
  MatchState state{.human = player_from(request["terms"].at("human")),
                   .level = request["terms"].at("level"),
                   .net_id = request["terms"].at("net"),
                   .net_name = "the net of an earlier kiai",
                   .phase = parse_phase(request.text("phase")),
                   .hopeless_turns = static_cast<int>(
                       integer_from(request["hopelessTurns"], "the turns", {0, 1 << 20})),
                   .plays_out = request.is_set("playsOut")};
  if (request.arguments.contains("dead")) {
    state.dead.emplace();
    for (const Json& point : request["dead"])
      state.dead->push_back(point_from(point, game.position().size()));
  }
  const library::AddedFile added = library.add(
      record_of(game, state, "", request.text("result")).to_sgf(), "", 0, Seconds::max());
  if (added.games.empty()) throw UsageError(added.failures.at(0));
  return added.games.front().id;
}

}  // namespace

Calls new_match_calls(library::Library& library, Nets& nets) {
  Calls calls;
  calls["match/current"] = [&](const Request& /*request*/) {
    library.refresh(Seconds::max());
    const std::optional<PastMatch> last =
        last_match(library, [](const PastMatch& /*match*/) { return true; });
    return last && last->state.phase != MatchState::Phase::kFinished ? Json(last->game->id)
                                                                     : Json();
  };
  calls["match/offer"] = [&](const Request& request) {
    const Engine engine = nets.load(request["net"].get<std::string>());
    Json json{{"position", position_json(opening_of(request, engine))},
              {"adaptedLevel", adapted_level(library)}};
    for (const engine::Level& level : levels_of(engine)) {
      json["levels"].push_back({{"name", level.name}, {"description", level.description}});
    }
    return json;
  };
  calls["match/start"] = [&](const Request& request) {
    return start_match(library, nets, request);
  };
  calls["match/adopt"] = [&](const Request& request) { return adopt_match(library, request); };
  return calls;
}

}  // namespace kiai::app
