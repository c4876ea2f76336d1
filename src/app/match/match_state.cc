#include "app/match/match_state.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "library/progress/summary.h"

namespace kiai::app {
namespace {

constexpr int kMatchVersion = 1;
constexpr auto kPhaseNames =
    std::to_array<std::string_view>({"playing", "judging", "lesson", "counting", "finished"});
constexpr Range<std::int64_t> kAnyCount{0, 1LL << 52};

}  // namespace

int MatchState::node_in(const library::SavedGame& game) const {
  const std::optional<int> node = at ? game.find(*at) : std::nullopt;
  return node ? *node : game.last_node();
}

bool MatchState::is_turn_of(go::Color color, const library::SavedGame& game) const {
  return phase == Phase::kPlaying && game[node_in(game)].to_move == color;
}

std::string_view phase_name(MatchState::Phase phase) {
  return kPhaseNames[static_cast<int>(phase)];
}

MatchState::Phase parse_phase(std::string_view name) {
  const auto index = std::ranges::find(kPhaseNames, name) - kPhaseNames.begin();
  if (index == std::ssize(kPhaseNames)) throw UsageError("that is no phase of a game");
  return static_cast<MatchState::Phase>(index);
}

MatchState parse_match_state(std::string_view text) try {
  if (text.empty() || is_nested_too_deeply(text)) throw UsageError("that is no game against kiai");
  const Json json = Json::parse(text);
  if (json.at("version") != kMatchVersion) throw UsageError("a newer kiai began this game");
  MatchState state{.human = player_from(json.at("human")),
                   .level = json.at("level"),
                   .net_id = json.at("net_id"),
                   .net_name = json.at("net_name"),
                   .net_identity = json.at("net_identity"),
                   .clock = json.at("clock"),
                   .teaches_above = json.at("teaches_above"),
                   .started = integer_from(json.at("started"), "the start", kAnyCount),
                   .phase = parse_phase(json.at("phase").get<std::string>()),
                   .serial = integer_from(json.at("serial"), "the serial", kAnyCount),
                   .hopeless_turns = static_cast<int>(
                       integer_from(json.at("hopeless_turns"), "the turns", {0, 1 << 20})),
                   .plays_out = json.at("plays_out")};
  state.lesson = json.value("lesson", Json());
  if (json.contains("at")) state.at = node_id_from(json["at"]);
  if (json.contains("dead")) {
    state.dead.emplace();
    for (const Json& point : json["dead"])
      state.dead->push_back(point_from(point, {go::kMaxSide, go::kMaxSide}));
  }
  return state;
} catch (const Json::exception&) {
  throw UsageError(
      "the state of this game against kiai is damaged; its moves can still be studied");
}

MatchState read_match_state(const go::SgfNode& root) {
  return parse_match_state(root.text(library::kMatchProperty));
}

void write_match_state(const MatchState& state, go::SgfNode& root) {
  Json json{{"version", kMatchVersion},    {"human", go::sign_of(state.human)},
            {"level", state.level},        {"net_id", state.net_id},
            {"net_name", state.net_name},  {"net_identity", state.net_identity},
            {"clock", state.clock},        {"teaches_above", state.teaches_above},
            {"started", state.started},    {"phase", phase_name(state.phase)},
            {"serial", state.serial},      {"hopeless_turns", state.hopeless_turns},
            {"plays_out", state.plays_out}};
  if (state.at) json["at"] = *state.at;
  if (state.dead) json["dead"] = *state.dead;
  if (!state.lesson.is_null()) json["lesson"] = state.lesson;
  root.remove(library::kMatchProperty);
  root.add(library::kMatchProperty, dump_json(json));
}

}  // namespace kiai::app
