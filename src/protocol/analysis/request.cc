#include "protocol/analysis/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "base/error.h"
#include "base/text/json.h"
#include "go/notation.h"
#include "go/rules/katago_rules.h"
#include "protocol/analysis/reply.h"
#include "protocol/analysis/values.h"
#include "protocol/compat/katago_keys.h"
#include "protocol/compat/katago_parameters.h"
#include "protocol/move_filters.h"
#include "protocol/rules_json.h"

namespace kiai::protocol {
namespace {

// What a query gets that sets no limit, and asks for no report before its end.
constexpr std::int64_t kFallbackQueryVisits = 500;
constexpr std::size_t kMaxWarnings = 16;
constexpr Range<double> kPriorities{-0x1p62, 0x1p62};
constexpr Range<double> kReportSeconds{0.001, 1e6};

// A request's members. It knows which were asked for, and blames a failure on the latest.
class Fields {
 public:
  explicit Fields(const Json& object) : object_(object) {}

  // Null if it is missing.
  const Json* find(const std::string& name) {
    asked_.insert(latest_ = name);
    return object_.contains(name) ? &object_[name] : nullptr;
  }

  const Json& need(const std::string& name) {
    if (const Json* value = find(name)) return *value;
    throw UsageError(fmt::format("The request must have the field {}", name));
  }

  bool flag(const std::string& name) {
    const Json* value = find(name);
    if (value != nullptr && !value->is_boolean()) throw UsageError("Must be true or false");
    return value != nullptr && value->get<bool>();
  }

  void blame(const std::string& name) { latest_ = name; }
  const std::string& blamed() const { return latest_; }
  bool was_asked(const std::string& name) const { return asked_.contains(name); }

 private:
  const Json& object_;
  std::set<std::string> asked_{"id"};
  std::string latest_;
};

go::BoardSize read_size(Fields& fields, const RequestContext& context) {
  const auto side = [&](const std::string& name) {
    return static_cast<int>(json_integer(fields.need(name), {go::kMinSide, go::kMaxSide}));
  };
  const go::BoardSize size{side("boardXSize"), side("boardYSize")};
  if (size == context.only_size.value_or(size)) return size;
  fields.blame("boardXSize");
  throw UsageError(fmt::format("This net plays only on {}; use another for {}",
                               go::format_board_size(*context.only_size),
                               go::format_board_size(size)));
}

go::Rules read_rules(Fields& fields) {
  go::Rules rules = parse_katago_rules(json_text(fields.need("rules")));
  if (const Json* komi = fields.find("komi")) {
    rules.komi = static_cast<float>(json_real(*komi, {-400, 400}));
    if (std::fmod(rules.komi, 0.5F) != 0) throw UsageError("Must be an integer or half-integer");
  }
  if (const Json* bonus = fields.find("whiteHandicapBonus")) {
    rules = go::with_katago_rule(rules, "whiteHandicapBonus", json_text(*bonus));
  }
  return rules;
}

// Records hold ko violations and suicides, so only a move that places no stone is refused.
void require_playable(go::Game game, std::span<const go::Game::Play> moves) {
  const go::Board& board = game.position().board();
  for (std::size_t i = 0; const auto [color, move] : moves) {
    const std::uint64_t before = board.hash();
    if (move == go::kPass || board.at(move) == go::Color::kEmpty) game.play(color, move);
    if (move != go::kPass && board.hash() == before) {
      throw UsageError(fmt::format("Illegal move {}: {}", i, go::format_move(move, board.size())));
    }
    ++i;
  }
}

void read_game(Fields& fields, const RequestContext& context, Query& query) {
  const go::BoardSize size = read_size(fields, context);
  query.start = go::Game(size, read_rules(fields));
  query.start.expect_handicap(size.area());
  query.moves = json_plays(fields.need("moves"), size);

  std::vector<go::Game::Stone> stones;
  if (const Json* given = fields.find("initialStones")) stones = json_stones(*given, size);
  const auto is_black = [](const go::Game::Stone& stone) {
    return stone.color == go::Color::kBlack;
  };
  const bool is_handicap = stones.size() >= 2 && std::ranges::all_of(stones, is_black);
  go::Color first = is_handicap ? go::Color::kWhite : go::Color::kBlack;
  if (!query.moves.empty()) first = query.moves.front().color;
  if (const Json* player = fields.find("initialPlayer")) first = json_player(*player);

  query.start.set_up(stones, first);
  fields.blame("moves");
  require_playable(query.start, query.moves);
}

void read_turns(Fields& fields, Query& query) {
  const Json* given = fields.find("analyzeTurns");
  const std::vector<int> turns = given != nullptr
                                     ? json_turns(*given, query.moves.size())
                                     : std::vector{static_cast<int>(query.moves.size())};
  const Json* common = fields.find("priority");
  const std::int64_t priority = common != nullptr ? json_integer(*common, kPriorities) : 0;
  const Json* each = fields.find("priorities");
  if (each != nullptr && (given == nullptr || !each->is_array() || each->size() != turns.size())) {
    throw UsageError("Must be an array with one integer for each of analyzeTurns");
  }
  std::map<int, std::int64_t> priorities;
  for (std::size_t i = 0; i < turns.size(); ++i) {
    priorities[turns[i]] = each != nullptr ? json_integer((*each)[i], kPriorities) : priority;
  }
  for (const auto& [number, its_priority] : priorities)
    query.turns.push_back({number, its_priority});
}

// Returns the overrides that mean nothing here.
std::string read_settings(Fields& fields, const RequestContext& context,
                          engine::EngineSettings& settings) {
  Options options;
  settings.declare(options);
  std::string unused;
  if (const Json* overrides = fields.find("overrideSettings")) {
    if (!overrides->is_object()) throw UsageError("Must be an object of config keys");
    for (const auto& [key, value] : overrides->items()) {
      const std::string text = json_text(value);
      if (set_katago_key(options, key, text) || is_how_kiai_plays(key, text)) continue;
      unused += (unused.empty() ? "" : ", ") + key;
    }
  }
  if (!settings.human_profile.empty() && !context.has_human_net) {
    throw UsageError("humanSLProfile needs a human-style net; give one with -human-model");
  }
  for (const char* key : {"analysisPVLen", "rootPolicyTemperature", "rootFpuReductionMax"}) {
    if (const Json* value = fields.find(key)) set_katago_key(options, key, value->dump());
  }
  if (const Json* visits = fields.find("maxVisits"))
    settings.visits = json_integer(*visits, {1, 0x1p62});
  return unused;
}

// As in KataGo, a point keeps the last depth that it is given. The search reads every filter at
// every position, so however many entries there were, it gets each point only once.
std::vector<search::MoveFilter> merge_avoided(const std::vector<search::MoveFilter>& entries) {
  std::map<std::pair<go::Color, go::Move>, int> depths;
  for (const search::MoveFilter& entry : entries) {
    for (const go::Move move : entry.moves) depths[{entry.color, move}] = entry.until_depth;
  }
  std::vector<search::MoveFilter> filters;
  for (const auto& [play, depth] : depths) {
    const auto [color, move] = play;
    if (filters.empty() || filters.back().color != color || filters.back().until_depth != depth) {
      filters.push_back({.color = color, .until_depth = depth});
    }
    filters.back().moves.push_back(move);
  }
  return filters;
}

void read_filters(Fields& fields, Query& query) {
  const go::BoardSize size = query.start.position().size();
  std::vector<search::MoveFilter>& filters = query.settings.analysis.filters;
  const Json* avoided = fields.find("avoidMoves");
  if (avoided != nullptr) filters = merge_avoided(json_filters(*avoided, size, false));
  if (const Json* allowed = fields.find("allowMoves")) {
    if (avoided != nullptr && !avoided->empty()) {
      throw UsageError("Give allowMoves or avoidMoves, not both");
    }
    filters = json_filters(*allowed, size, true);
    if (allows_twice(filters)) throw UsageError("Give at most one entry for each player");
  }
}

void read_output(Fields& fields, Query& query) {
  query.parts = {.ownership = fields.flag("includeOwnership"),
                 .ownership_stdev = fields.flag("includeOwnershipStdev"),
                 .move_ownership = fields.flag("includeMovesOwnership"),
                 .move_ownership_stdev = fields.flag("includeMovesOwnershipStdev"),
                 .policy = fields.flag("includePolicy"),
                 .variation_visits = fields.flag("includePVVisits"),
                 .no_result = fields.flag("includeNoResultValue")};
  if (const Json* every = fields.find("reportDuringSearchEvery")) {
    query.first_report_seconds = query.report_seconds = json_real(*every, kReportSeconds);
  } else if (!query.settings.is_limited()) {
    query.settings.visits = kFallbackQueryVisits;
  }
  if (const Json* first = fields.find("firstReportDuringSearchAfter")) {
    query.first_report_seconds = json_real(*first, kReportSeconds);
  }
}

Request read_query(const Json& object, Fields& fields, const RequestContext& context) {
  Query query{.id = object["id"], .settings = context.defaults};
  read_game(fields, context, query);
  read_turns(fields, query);
  const std::string unused = read_settings(fields, context, query.settings);
  read_filters(fields, query);
  read_output(fields, query);

  std::vector<std::string> warnings;
  if (!unused.empty()) {
    warnings.push_back(
        format_warning(query.id, "overrideSettings", "Unknown config params: " + unused));
  }
  for (const auto& member : object.items()) {
    if (fields.was_asked(member.key()) || !context.warns_of_unused) continue;
    if (warnings.size() == kMaxWarnings) break;
    warnings.push_back(format_warning(query.id, member.key(), "Unexpected or unused field"));
  }
  return {std::move(warnings), std::move(query)};
}

Termination read_termination(Fields& fields, bool of_all) {
  Termination termination;
  if (!of_all) {
    const Json& id = fields.need("terminateId");
    if (!id.is_string()) throw UsageError("Must be a string");
    termination.id = id.get<std::string>();
  }
  if (const Json* turns = fields.find("turnNumbers")) {
    termination.turns = json_turns(*turns, kMaxQueryMoves);
    std::ranges::sort(*termination.turns);
  }
  return termination;
}

Request read_action(Json echo, Fields& fields, const RequestContext& context) {
  const std::string action = json_text(echo["action"]);
  Request request;
  if (action == "query_version") {
    echo["version"] = context.defaults.reported_version();
    echo["git_hash"] = "kiai-" KIAI_VERSION;
  } else if (action == "query_models") {
    echo["models"] = Json::parse(format_models(context.models));
  } else if (action == "terminate" || action == "terminate_all") {
    request.work = read_termination(fields, action == "terminate_all");
  } else if (action != "clear_cache") {  // Our cache is never stale, and no search is kept.
    return {
        {format_error("The action must be query_version, query_models, clear_cache, terminate or "
                      "terminate_all")}};
  }
  request.replies = {echo.dump(-1, ' ', false, Json::error_handler_t::replace)};
  return request;
}

Json parse_line(std::string_view line) {
  if (line.size() > kMaxRequestBytes) {
    throw UsageError(fmt::format("A request may have at most {} bytes", kMaxRequestBytes));
  }
  if (is_nested_too_deeply(line)) {
    throw UsageError(fmt::format("A request may nest at most {} deep", kMaxJsonDepth));
  }
  Json object;
  try {
    object = Json::parse(line);
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("Write one JSON object a line, in UTF-8: {:.300}", error.what()));
  }
  if (object.contains("id") && object["id"].is_string()) return object;
  throw UsageError(R"(A request must be an object with a string "id" field)");
}

}  // namespace

go::Position Query::position_at(int turn) const {
  go::Game game = start;
  for (const auto [color, move] : std::span(moves).first(turn)) game.play(color, move);
  return game.position();
}

bool Termination::covers(const Query& query, int turn) const {
  if (only_endless && query.settings.is_limited()) return false;
  return (!id || *id == query.id) && (!turns || std::ranges::binary_search(*turns, turn));
}

Request parse_request(std::string_view line, const RequestContext& context) {
  if (line.size() <= kMaxRequestBytes && trim(line).empty()) return {};
  Json object;
  Fields fields(object);
  try {
    object = parse_line(line);
    return object.contains("action") ? read_action(object, fields, context)
                                     : read_query(object, fields, context);
  } catch (const Error& error) {
    return {{object.is_null()
                 ? format_error(error.what())
                 : format_error(json_text(object["id"]), fields.blamed(), error.what())}};
  }
}

}  // namespace kiai::protocol
