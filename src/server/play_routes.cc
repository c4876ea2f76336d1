#include "server/play_routes.h"

#include <fmt/format.h>

#include "endgame/judge.h"
#include "engine/levels.h"
#include "engine/session.h"
#include "go/counting.h"
#include "go/notation.h"
#include "go/scoring.h"
#include "go/sgf_writer.h"

namespace kiai {
namespace {

// Someone is waiting for it.
constexpr SearchLimits kCpuHintLimits{.visits = 400, .seconds = 2};
constexpr SearchLimits kGpuHintLimits{.visits = 5000, .seconds = 2};
constexpr std::size_t kHintCandidates = 5;
constexpr int kHintLineLength = 10;

PlaySettings settings_for_table(const Game& game) {
  PlaySettings settings = PlaySettings::of(Dialect::kKiai);
  settings.size = game.position().size();
  settings.quiet = true;
  settings.resign_turns = 1;  // The page counts the hopeless turns.
  return settings;
}

// The app removes dead stones under any rules, so the engine must not count on them.
Game game_to_search(const WebJson& request) {
  Game game = game_from_json(request.at("game"));
  Rules rules = game.position().rules();
  if (!must_capture_dead(rules)) return game;
  rules.friendly_pass = true;
  game.set_rules(rules);
  return game;
}

// A request's game, before its net.
struct Table {
  Table(EngineShelf& shelf, const WebJson& request)
      : Table(game_to_search(request), shelf.engine(request.at("net"))) {}
  Table(const Game& game, WebEngine loaded)
      : engine(std::move(loaded)), session(*engine.pool, settings_for_table(game), engine.human) {
    blame_user([&] { session.start(game); });
  }

  WebEngine engine;
  Session session;
};

WebJson list_levels(const WebEngine& engine) {
  WebJson json = WebJson::array();
  const auto add = [&](std::span<const Level> levels) {
    for (const Level& level : levels) {
      json.push_back({{"name", level.name}, {"description", level.description}});
    }
  };
  add(numbered_levels());
  if (engine.human || engine.pool->model().codec->traits().takes_profile) add(rank_levels());
  return json;
}

WebJson start_game(EngineShelf& shelf, const WebJson& request) {
  Game game = game_from_json(request.at("game"));
  const BoardSize size = game.position().size();
  const int handicap = integer_from_json(request.at("handicap"), "the handicap", {0, kMaxArea});
  const WebEngine engine = shelf.engine(request.at("net"));
  blame_user([&] {
    engine.pool->model().require_size(size);
    if (handicap > 0) game.place_handicap(fixed_handicap_points(size, handicap));
  });
  return game_json(game);
}

const char* why_illegal(const Position& position, Point point) {
  if (position.board().at(point) != Color::kEmpty) return "there is a stone there";
  return position.is_ko_banned(point) ? "it would repeat a position (ko); play elsewhere first"
                                      : "the stone would have no liberties";
}

// The move for the player whose turn it is.
WebJson played_json(Game game, Move move) {
  const Color color = game.position().to_move();
  game.play(color, move);
  return {{"play", {{"color", sign_of(color)}, {"move", move_json(move)}}},
          {"isOver", game.position().is_over()},
          {"hasNoResult", game.position().has_no_result()}};
}

WebJson check_move(const WebJson& request) {
  const Game game = game_from_json(request.at("game"));
  const Position& position = game.position();
  const Move move = move_from_json(request.at("move"), position.size());
  if (position.is_legal(move)) return played_json(game, move);
  throw UsageError(fmt::format("{} is not allowed: {}", format_move(move, position.size()),
                               why_illegal(position, move)));
}

WebJson choose_reply(EngineShelf& shelf, const WebJson& request) {
  Table table(shelf, request);
  set_level(table.session, request.at("level").get<std::string>());
  const Decision& decision = table.session.decide({.color = table.session.position().to_move()});
  WebJson json = played_json(table.session.game(), decision.move);
  json["isHopeless"] = decision.resigns;
  return json;
}

// Without a list of the dead, the engine judges.
WebJson count_game(const WebJson& request) {
  const Game game = game_from_json(request.at("game"));
  const Board& board = game.position().board();
  PointSet dead;
  if (request.contains("dead")) {
    for (const WebJson& point : request["dead"]) {
      const auto stone =
          static_cast<Point>(integer_from_json(point, "a point", {0, board.area() - 1}));
      if (board.at(stone) != Color::kEmpty) dead.set(stone);
    }
  } else {
    dead = judge(board).dead;
  }
  const Count count = count_without(game.position(), dead);
  const bool is_void = game.position().has_no_result();
  WebJson json{{"result", is_void ? kNoResult : format_result(count.black_lead)},
               {"dead", WebJson::array()}};
  for (Point point = 0; point < board.area(); ++point) {
    json["owners"].push_back(sign_of(count.owners[point]));
    if (dead[point]) json["dead"].push_back(point);
  }
  return json;
}

WebJson report_json(const AnalysisReport& report) {
  const auto sign = static_cast<float>(sign_of(report.to_move));
  const auto outlook = [sign](const Estimate& estimate) {
    return WebJson{{"winRate", rounded(0.5 + sign * (estimate.win_rate - 0.5), 4)},
                   {"lead", rounded(sign * estimate.lead, 2)}};
  };
  WebJson json = outlook(report.root);
  json["ownership"] = rounded_json(report.root.ownership, 2, sign);
  json["candidates"] = WebJson::array();
  for (const MoveReport& move : report.moves) {
    if (json["candidates"].size() == kHintCandidates) break;
    WebJson candidate = outlook(move.estimate);
    candidate["move"] = move_json(move.move);
    candidate["visits"] = move.edge_visits;
    for (const VariationStep& step : move.variation)
      candidate["line"].push_back(move_json(step.move));
    json["candidates"].push_back(std::move(candidate));
  }
  return json;
}

WebJson analyze_position(EngineShelf& shelf, const WebJson& request) {
  const Game game = game_to_search(request);
  const WebEngine engine = shelf.engine(request.at("net"));
  const Model& model = engine.pool->model();
  blame_user([&] { model.require_size(game.position().size()); });

  AnalysisSettings search;
  search.tracks_ownership = model.codec->traits().has_ownership;
  Analysis analysis(*engine.pool);
  analysis.start(game.position(), search,
                 model.backend->info().is_gpu ? kGpuHintLimits : kCpuHintLimits);
  analysis.wait();
  WebJson json =
      report_json(analysis.report({.variation_length = kHintLineLength, .ownership = true}));
  json["hasScore"] = model.codec->traits().has_score;
  return json;
}

WebJson game_as_sgf(const WebJson& request) {
  return write_sgf(game_from_json(request.at("game")),
                   {request.at("black"), request.at("white"), request.at("result")});
}

}  // namespace

Routes play_routes(EngineShelf& shelf) {
  const auto with_shelf = [&shelf](WebJson (*answer)(EngineShelf&, const WebJson&)) {
    return json_route([&shelf, answer](const WebJson& request) { return answer(shelf, request); });
  };
  return {{"POST /api/play/levels", json_route([&shelf](const WebJson& request) {
             return list_levels(shelf.engine(request.at("net")));
           })},
          {"POST /api/play/start", with_shelf(start_game)},
          {"POST /api/play/check", json_route(check_move)},
          {"POST /api/play/reply", with_shelf(choose_reply)},
          {"POST /api/play/count", json_route(count_game)},
          {"POST /api/play/sgf", json_route(game_as_sgf)},
          {"POST /api/analyze", with_shelf(analyze_position)}};
}

}  // namespace kiai
