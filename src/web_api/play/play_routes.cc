#include "web_api/play/play_routes.h"

#include <fmt/format.h>

#include "endgame/judge.h"
#include "engine/player/levels.h"
#include "engine/session/session.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/notation.h"
#include "go/records/sgf/writer.h"

namespace kiai::web_api {
namespace {

// Hints are short searches, because the user waits for them.
constexpr search::SearchLimits kCpuHintLimits{.visits = 400, .seconds = 2};
constexpr search::SearchLimits kGpuHintLimits{.visits = 5000, .seconds = 2};
constexpr std::size_t kHintCandidates = 5;
constexpr int kHintLineLength = 10;

engine::PlaySettings settings_for_game(const go::Game& game) {
  engine::PlaySettings settings = engine::PlaySettings::of(engine::Dialect::kKiai);
  settings.size = game.position().size();
  settings.quiet = true;
  settings.resign_turns = 1;  // The page counts the hopeless turns.
  return settings;
}

// The app removes dead stones under any rules, so the engine must not count on them.
go::Game game_to_search(const WebJson& request) {
  go::Game game = game_from_json(request.at("game"));
  go::Rules rules = game.position().rules();
  if (!go::must_capture_dead(rules)) return game;
  rules.friendly_pass = true;
  game.set_rules(rules);
  return game;
}

// An engine session with the request's game and net. The game is checked before the net is loaded.
struct RequestSession {
  RequestSession(EngineCache& engines, const WebJson& request)
      : RequestSession(game_to_search(request), engines.engine(request.at("net"))) {}
  RequestSession(const go::Game& game, WebEngine loaded)
      : engine(std::move(loaded)), session(*engine.pool, settings_for_game(game), engine.human) {
    http::blame_user([&] { session.start(game); });
  }

  WebEngine engine;
  engine::Session session;
};

WebJson list_levels(const WebEngine& engine) {
  WebJson json = WebJson::array();
  const auto add = [&](std::span<const engine::Level> levels) {
    for (const engine::Level& level : levels) {
      json.push_back({{"name", level.name}, {"description", level.description}});
    }
  };
  add(engine::numbered_levels());
  if (engine.human || engine.pool->model().codec->traits().takes_profile)
    add(engine::rank_levels());
  return json;
}

WebJson start_game(EngineCache& engines, const WebJson& request) {
  go::Game game = game_from_json(request.at("game"));
  const go::BoardSize size = game.position().size();
  const int handicap = integer_from_json(request.at("handicap"), "the handicap", {0, go::kMaxArea});
  const WebEngine engine = engines.engine(request.at("net"));
  http::blame_user([&] {
    engine.pool->model().require_size(size);
    if (handicap > 0) game.place_handicap(go::fixed_handicap_points(size, handicap));
  });
  return game_json(game);
}

const char* why_illegal(const go::Position& position, go::Point point) {
  if (position.board().at(point) != go::Color::kEmpty) return "there is a stone there";
  return position.is_ko_banned(point) ? "it would repeat a position (ko); play elsewhere first"
                                      : "the stone would have no liberties";
}

// The move for the player whose turn it is.
WebJson played_json(go::Game game, go::Move move) {
  const go::Color color = game.position().to_move();
  game.play(color, move);
  return {{"play", {{"color", go::sign_of(color)}, {"move", move_json(move)}}},
          {"isOver", game.position().is_over()},
          {"hasNoResult", game.position().has_no_result()}};
}

WebJson check_move(const WebJson& request) {
  const go::Game game = game_from_json(request.at("game"));
  const go::Position& position = game.position();
  const go::Move move = move_from_json(request.at("move"), position.size());
  if (position.is_legal(move)) return played_json(game, move);
  throw UsageError(fmt::format("{} is not allowed: {}", go::format_move(move, position.size()),
                               why_illegal(position, move)));
}

WebJson choose_reply(EngineCache& engines, const WebJson& request) {
  RequestSession play(engines, request);
  engine::set_level(play.session, request.at("level").get<std::string>());
  const engine::Decision& decision =
      play.session.decide({.color = play.session.position().to_move()});
  WebJson json = played_json(play.session.game(), decision.move);
  json["isHopeless"] = decision.resigns;
  return json;
}

// Without a list of the dead, the engine judges.
WebJson count_game(const WebJson& request) {
  const go::Game game = game_from_json(request.at("game"));
  const go::Board& board = game.position().board();
  go::PointSet dead;
  if (request.contains("dead")) {
    for (const WebJson& point : request["dead"]) {
      const auto stone =
          static_cast<go::Point>(integer_from_json(point, "a point", {0, board.area() - 1}));
      if (board.at(stone) != go::Color::kEmpty) dead.set(stone);
    }
  } else {
    dead = endgame::judge(board).dead;
  }
  const go::Count count = go::count_without(game.position(), dead);
  const bool is_void = game.position().has_no_result();
  WebJson json{{"result", is_void ? go::kNoResult : go::format_result(count.black_lead)},
               {"dead", WebJson::array()}};
  for (go::Point point = 0; point < board.area(); ++point) {
    json["owners"].push_back(go::sign_of(count.owners[point]));
    if (dead[point]) json["dead"].push_back(point);
  }
  return json;
}

WebJson report_json(const search::AnalysisReport& report) {
  const auto sign = static_cast<float>(go::sign_of(report.to_move));
  const auto outlook = [sign](const search::NodeStats& stats) {
    return WebJson{{"winRate", rounded(0.5 + sign * (stats.win_rate - 0.5), 4)},
                   {"lead", rounded(sign * stats.lead, 2)}};
  };
  WebJson json = outlook(report.root);
  json["ownership"] = rounded_json(report.root.ownership, 2, sign);
  json["candidates"] = WebJson::array();
  for (const search::MoveReport& move : report.moves) {
    if (json["candidates"].size() == kHintCandidates) break;
    WebJson candidate = outlook(move.stats);
    candidate["move"] = move_json(move.move);
    candidate["visits"] = move.edge_visits;
    for (const search::VariationStep& step : move.variation)
      candidate["line"].push_back(move_json(step.move));
    json["candidates"].push_back(std::move(candidate));
  }
  return json;
}

WebJson analyze_position(EngineCache& engines, const WebJson& request) {
  const go::Game game = game_to_search(request);
  const WebEngine engine = engines.engine(request.at("net"));
  const backend::Model& model = engine.pool->model();
  http::blame_user([&] { model.require_size(game.position().size()); });

  search::AnalysisSettings search;
  search.tracks_ownership = model.codec->traits().has_ownership;
  search::Analysis analysis(*engine.pool);
  analysis.start(game.position(), search,
                 model.backend->info().is_gpu ? kGpuHintLimits : kCpuHintLimits);
  analysis.wait();
  WebJson json =
      report_json(analysis.report({.variation_length = kHintLineLength, .ownership = true}));
  json["hasScore"] = model.codec->traits().has_score;
  return json;
}

WebJson game_as_sgf(const WebJson& request) {
  return go::write_sgf(game_from_json(request.at("game")),
                       {request.at("black"), request.at("white"), request.at("result")});
}

}  // namespace

http::Routes play_routes(EngineCache& engines) {
  const auto with_engines = [&engines](WebJson (*answer)(EngineCache&, const WebJson&)) {
    return json_route(
        [&engines, answer](const WebJson& request) { return answer(engines, request); });
  };
  return {{"POST /api/play/levels", json_route([&engines](const WebJson& request) {
             return list_levels(engines.engine(request.at("net")));
           })},
          {"POST /api/play/start", with_engines(start_game)},
          {"POST /api/play/check", json_route(check_move)},
          {"POST /api/play/reply", with_engines(choose_reply)},
          {"POST /api/play/count", json_route(count_game)},
          {"POST /api/play/sgf", json_route(game_as_sgf)},
          {"POST /api/analyze", with_engines(analyze_position)}};
}

}  // namespace kiai::web_api
