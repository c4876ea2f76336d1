#include "app/match/matches.h"

#include <algorithm>
#include <utility>

#include "app/match/clocks.h"
#include "app/match/count.h"
#include "app/match/new_match.h"
#include "base/text/utf8.h"
#include "endgame/judge.h"

namespace kiai::app {
namespace {

// A page asks several times a second. A longer gap means that nobody was looking.
constexpr double kLongestTick = 1.5;
constexpr double kSecondsAtTable = 600;

}  // namespace

Matches::Table& Matches::table_of(const std::string& id, const MatchState& state) {
  Table& table = tables_[id];
  if (table.serial != state.serial) table = {state.serial};
  return table;
}

void Matches::change(const std::string& id, std::int64_t serial,
                     const std::function<void(MatchEdit&)>& step) {
  library_.change(id, [&](library::Edit& edit) {
    MatchEdit match(edit);
    if (match.state().serial != serial) return;
    step(match);
    match.commit();
  });
}

void Matches::run_clock(const std::string& id) {
  const library::GameHandle game = library_.open(id);
  const MatchState state = read_match_state(game->tree().root());
  Table& table = table_of(id, state);
  const double tick = std::min(std::exchange(table.since_seen, {}).seconds(), kLongestTick);
  if (!state.is_turn_of(state.human, *game)) return;
  table.seconds += tick;
  if (clock_at(*game, state.node_in(*game), state.human, state).spend(table.seconds)) return;
  change(id, state.serial, [&](MatchEdit& match) { match.lose(state.human, 'T'); });
}

Json Matches::view(const std::string& id) {
  const library::GameHandle game = library_.open(id);
  const go::SgfNode& root = game->tree().root();
  const MatchState state = read_match_state(root);
  const Table& table = table_of(id, state);
  const int node = state.node_in(*game);
  const go::Game now = game->game_at(node);
  Json json{{"serial", state.serial},
            {"phase", phase_name(state.phase)},
            {"human", go::sign_of(state.human)},
            {"names", Json::array({one_line(root.text("PB")), one_line(root.text("PW"))})},
            {"net", state.net_name},
            {"rules", go::format_rules(game->rules())},
            {"komi", game->rules().komi},
            {"at", (*game)[node].id},
            {"moves", (*game)[node].moves},
            {"position", position_json(now)},
            {"result", one_line(root.text("RE"))},
            {"canUndo", state.phase == MatchState::Phase::kFinished ||
                            before_last_move(*game, state).has_value()},
            {"failure", table.failure},
            {"lacksNet", table.lacks_net}};
  if (state.dead)
    json["count"] = count_json(now.position(), stones_among(*state.dead, now.position().board()));
  if (state.phase == MatchState::Phase::kLesson && node > 0) {
    json["lesson"] = {{"verdict", state.lesson},
                      {"before", position_json(game->game_at((*game)[node].parent))}};
  }
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    const double thinking = color == state.human ? table.seconds
                            : table.opponent     ? table.opponent->seconds()
                                                 : 0;
    json["clocks"].push_back(clock_json(clock_at(*game, node, color, state), thinking));
  }
  return json;
}

void Matches::act(const std::string& id, const Request& request) {
  using Phase = MatchState::Phase;
  const std::string action = request.text("action");
  const go::BoardSize size = library_.open(id)->size();
  const double seconds = tables_.at(id).seconds;
  change(id, integer_from(request["serial"], "the serial", {0, 1LL << 52}), [&](MatchEdit& match) {
    MatchState& state = match.state();
    if (action == "play" && match.is_humans_turn())
      return match.play(move_from(request["move"], size), seconds);
    if (action == "resign" && state.phase != Phase::kFinished) return match.lose(state.human, 'R');
    if (action == "undo") return match.undo();
    if (action == "keep" && (state.phase == Phase::kLesson || state.phase == Phase::kJudging))
      return match.go_on();
    if (action == "mark" && state.phase == Phase::kCounting)
      return match.toggle_dead(point_from(request["point"], size));
    if (action == "accept" && state.phase == Phase::kCounting) return match.accept_count();
    if (action == "retry") return;  // A new serial gets a new table.
    if (action != "net") throw UsageError("that cannot be done now");
    const Engine engine = nets_.load(request["net"].get<std::string>());
    state.net_id = engine.id;
    state.net_name = engine.name;
    state.net_identity = engine.identity;
  });
}

Calls Matches::calls() {
  Calls calls = new_match_calls(library_, nets_);
  calls["match/watch"] = [this](const Request& request) {
    const std::string id = request["id"].get<std::string>();
    run_clock(id);
    return view(id);
  };
  calls["match/act"] = [this](const Request& request) {
    const std::string id = request["id"].get<std::string>();
    run_clock(id);
    act(id, request);
    return view(id);
  };
  return calls;
}

void Matches::judge_last_move(const std::string& id, const library::SavedGame& game,
                              const MatchState& state) {
  const library::NodeFacts& last = game[state.node_in(game)];
  if (last.parent < 0 || !last.play)
    return change(id, state.serial, [](MatchEdit& match) { match.go_on(); });
  const Engine engine = nets_.load(nets_.chosen());
  const review::PositionReview* found = coach_.judge(game, last.parent, last.play->move, engine);
  if (found == nullptr) return;
  const review::PlayedMove& played = found->played.front();
  change(id, state.serial, [&](MatchEdit& match) {
    if (review::judge_move(*found, played, engine.has_score()).cost(engine.has_score()) <=
        state.teaches_above) {
      return match.go_on();
    }
    match.state().phase = MatchState::Phase::kLesson;
    match.state().lesson = verdict_json(*found, played, engine.has_score());
  });
}

void Matches::think(const std::string& id, const library::SavedGame& game,
                    const MatchState& state) {
  Table& table = table_of(id, state);
  if (!table.opponent) {
    std::optional<Engine> engine;
    try {
      engine = nets_.load(state.net_id);
    } catch (const UsageError&) {
      engine.reset();  // This launch does not offer it.
    }
    table.lacks_net = !engine || engine->identity != state.net_identity;
    if (table.lacks_net) return;
    const int node = state.node_in(game);
    table.opponent = std::make_unique<Opponent>(*engine, game.game_at(node), state.level,
                                                clock_at(game, node, game[node].to_move, state));
  }
  const std::optional<Opponent::Choice> choice = table.opponent->think();
  if (!choice) return;
  const double seconds = std::exchange(table.opponent, nullptr)->seconds();
  change(id, state.serial, [&](MatchEdit& match) {
    match.play_for_engine(choice->move, choice->is_hopeless, seconds);
  });
}

bool Matches::advance(const std::string& id) {
  const library::GameHandle game = library_.open(id);
  const MatchState state = read_match_state(game->tree().root());
  if (state.phase == MatchState::Phase::kJudging) {
    judge_last_move(id, *game, state);
  } else if (state.is_turn_of(go::opponent(state.human), *game)) {
    think(id, *game, state);
  } else if (state.phase == MatchState::Phase::kCounting && !state.dead) {
    const go::PointSet dead =
        endgame::judge(game->game_at(state.node_in(*game)).position().board()).dead;
    change(id, state.serial, [&](MatchEdit& match) {
      std::vector<go::Point>& points = match.state().dead.emplace();
      dead.for_each([&](go::Point stone) { points.push_back(stone); });
    });
  } else {
    return false;
  }
  return true;
}

bool Matches::work() {
  std::erase_if(tables_, [](const auto& table) {
    return table.second.since_seen.seconds() > kSecondsAtTable;
  });
  bool has_worked = false;
  for (auto& [id, table] : tables_) {
    if (!table.failure.empty() || table.lacks_net) continue;
    try {
      has_worked |= advance(id);
    } catch (const Error& error) {
      table.failure = error.what();
      table.opponent.reset();
    }
  }
  return has_worked;
}

}  // namespace kiai::app
