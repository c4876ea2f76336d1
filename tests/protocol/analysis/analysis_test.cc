#include <gmock/gmock.h>

#include <set>

#include "base/random.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "protocol/analysis/json_client.h"
#include "protocol/analysis/reply.h"

namespace kiai::protocol {
namespace {

using JsonValue = nlohmann::json;

// A small query, with `changes` merged in. A null takes a field away.
JsonValue query_with(const std::string& changes) {
  auto query = R"({"id":"q","rules":"chinese","boardXSize":7,"boardYSize":5,"maxVisits":8,
                   "moves":[["B","D3"],["W","C3"]]})"_json;
  query.merge_patch(JsonValue::parse(changes));
  return query;
}

JsonValue endless_query(const std::string& id) {
  JsonValue query = query_with(R"({"maxVisits":10000000,"reportDuringSearchEvery":0.01})");
  query["id"] = id;
  return query;
}

Request request_with(const std::string& changes) {
  return parse_request(query_with(changes).dump(), {});
}

Query parsed_query(const std::string& changes) {
  return std::get<Query>(request_with(changes).work);
}

void expect_members(const JsonValue& object, std::string_view names) {
  for (const std::string_view name : split_words(names)) {
    EXPECT_TRUE(object.contains(name)) << name << " is not in " << object;
  }
}

TEST(JsonRequest, MistakesNameTheirField) {
  const std::vector<std::array<std::string, 3>> cases = {
      {R"({"moves":null})", "moves", "must have"},
      {R"({"moves":[["B","D3"],["W","d3"]],"analyzeTurns":[0]})", "moves", "Illegal move 1: D3"},
      {R"({"moves":[["B","A2"],["B","B1"],["W","A1"]]})", "moves", "Illegal move 2: A1"},
      {R"({"moves":[["B","A6"]]})", "moves", "the 7x5 board"},
      {R"x({"moves":[["B","(7,0)"]]})x", "moves", "Could not parse board location"},
      {R"({"moves":[["X","A1"]]})", "moves", "Could not parse player"},
      {R"({"moves":["A1"]})", "moves", "pair"},
      {R"({"initialStones":[["B","pass"]]})", "initialStones", "not a pass"},
      {R"({"boardXSize":29})", "boardXSize", "from 2 to 19"},
      {R"({"boardYSize":"9"})", "boardYSize", "from 2 to 19"},
      {R"({"rules":"go"})", "rules", "unknown rules"},
      {R"({"komi":7.25})", "komi", "half-integer"},
      {R"({"komi":401})", "komi", "-400 to 400"},
      {R"({"analyzeTurns":[3]})", "analyzeTurns", "Invalid turn number: 3"},
      {R"({"analyzeTurns":[-1]})", "analyzeTurns", "Invalid turn number: -1"},
      {R"({"analyzeTurns":[18446744073709551615]})", "analyzeTurns", "Invalid turn number"},
      {R"({"analyzeTurns":[0,1],"priorities":[1]})", "priorities", "each of analyzeTurns"},
      {R"({"maxVisits":0})", "maxVisits", "from 1"},
      {R"({"analysisPVLen":0})", "analysisPVLen", "from 1 to 1000"},
      {R"({"includePolicy":1})", "includePolicy", "true or false"},
      {R"({"reportDuringSearchEvery":0})", "reportDuringSearchEvery", "0.001"},
      {R"({"avoidMoves":[{"player":"B","moves":[]}]})", "avoidMoves", "untilDepth"},
      {R"({"avoidMoves":[{"player":"B","moves":[],"untilDepth":1}],"allowMoves":[]})", "allowMoves",
       "not both"},
      {R"({"allowMoves":[{"player":"B","moves":[],"untilDepth":1},
                         {"player":"B","moves":[],"untilDepth":1}]})",
       "allowMoves", "one entry"},
      {R"({"overrideSettings":{"maxTime":"x"}})", "overrideSettings", "maxTime cannot be 'x'"},
      {R"({"overrideSettings":{"humanSLProfile":"rank_5k"}})", "overrideSettings", "-human-model"},
      {R"({"action":"terminate"})", "terminateId", "must have"}};
  for (const auto& [changes, field, cause] : cases) {
    SCOPED_TRACE(changes);
    const Request request = request_with(changes);
    EXPECT_EQ(request.work.index(), 0);
    ASSERT_EQ(request.replies.size(), 1);
    JsonValue reply = JsonValue::parse(request.replies[0]);
    EXPECT_EQ(reply["id"], "q");
    EXPECT_EQ(reply["field"], field);
    EXPECT_THAT(reply["error"].get<std::string>(), testing::HasSubstr(cause));
  }
}

TEST(JsonRequest, UnusedFieldsOnlyWarn) {
  const Request request = request_with(R"({"maxVisit":1,"overrideSettings":{"antiMirror":true}})");
  EXPECT_TRUE(std::holds_alternative<Query>(request.work));
  EXPECT_THAT(request.replies, testing::ElementsAre(testing::HasSubstr("params: antiMirror"),
                                                    testing::HasSubstr(R"("field":"maxVisit")")));
}

TEST(JsonRequest, DefaultsAreKataGos) {
  const auto start = [](const std::string& changes) {
    return parsed_query(changes).position_at(0);
  };
  EXPECT_EQ(start("{}").rules().komi, 7.5);
  EXPECT_EQ(start(R"({"rules":"Japanese"})").rules().komi, 6.5);
  EXPECT_EQ(start(R"({"rules":{"hasButton":true}})").rules().komi, 7);
  EXPECT_EQ(start(R"({"moves":[["W","A1"]]})").to_move(), go::Color::kWhite);
  EXPECT_EQ(start(R"({"initialPlayer":"W"})").to_move(), go::Color::kWhite);
  const go::Position handicap =
      start(R"x({"moves":[],"initialStones":[["B","B2"],["B","(6, 0)"]]})x");
  EXPECT_EQ(handicap.to_move(), go::Color::kWhite);
  EXPECT_EQ(handicap.white_bonus(), 2);
  EXPECT_EQ(handicap.board().at(6), go::Color::kBlack);
  const go::Position crowded = start(R"({"initialStones":[["B","A5"],["W","A4"],["W","B5"]]})");
  EXPECT_EQ(crowded.board().at(0), go::Color::kEmpty);
  EXPECT_EQ(parsed_query(R"({"overrideSettings":{"maxVisits":5}})").settings.visits, 8);
  EXPECT_EQ(parsed_query(R"({"maxVisits":null})").settings.visits, 500);
  EXPECT_EQ(parsed_query(R"({"analyzeTurns":[1,0,1]})").turns.size(), 2);
}

TEST(JsonRequest, RecordsMayBreakTheRules) {
  // A ko retaken at once, a suicide of two stones, and a move after two passes.
  const Query query = parsed_query(R"({"rules":"japanese","moves":[
      ["B","A2"],["W","B2"],["W","C1"],["W","A1"],["B","B1"],["W","A1"],
      ["B","G3"],["B","F4"],["B","F5"],["W","G5"],["W","G4"],
      ["B","pass"],["W","pass"],["B","D3"]]})");
  const go::Position position = query.position_at(14);
  EXPECT_EQ(position.captures(go::Color::kBlack), 3);
  EXPECT_EQ(position.captures(go::Color::kWhite), 1);
}

TEST(JsonRequest, AnyDamageGetsWellFormedReplies) {
  const std::string sound = query_with(R"({"analyzeTurns":[0,2],"priorities":[1,2],"komi":6.5,
      "rules":{"ko":"SIMPLE"},"allowMoves":[{"player":"B","moves":["A1"],"untilDepth":1}],
      "initialStones":[["W","A1"]],"overrideSettings":{"maxTime":1}})")
                                .dump();
  constexpr std::string_view kBytes = "0123456789-e.\"[]{},:AB\\\xff\xc3";
  Random random(1);
  for (int i = 0; i < 600; ++i) {
    std::string line = sound;
    line[random.below(line.size())] = kBytes[random.below(kBytes.size())];
    const Request request = parse_request(line, {});
    ASSERT_TRUE(request.work.index() != 0 || request.replies.size() == 1) << line;
    for (const std::string& reply : request.replies) ASSERT_TRUE(JsonValue::accept(reply)) << line;
  }
}

TEST(JsonReply, ThePerspectiveTurnsEveryEstimate) {
  const search::NodeStats stats{.win_rate = 0.75,
                                .lead = 2,
                                .score = 3,
                                .score_stdev = 4,
                                .utility = 0.5,
                                .ownership = {0.25},
                                .ownership_stdev = {0.5}};
  const search::AnalysisReport report{
      .to_move = go::Color::kWhite,
      .root = stats,
      .moves = {{.stats = stats, .prior = std::nanf(""), .win_rate_bound = 0.625}},
      .raw = {.win = 1, .lead = 5}};
  for (const auto& [view, sign] : {std::pair{"SIDETOMOVE", 1}, {"WHITE", 1}, {"BLACK", -1}}) {
    const Query query =
        parsed_query(std::string(R"({"includeOwnership":true,"includeOwnershipStdev":true,
            "includeMovesOwnership":true,"overrideSettings":{"reportAnalysisWinratesAs":")") +
                     view + "\"}}");
    JsonValue reply = JsonValue::parse(format_turn(query, 0, report, {}, false));
    JsonValue move = reply["moveInfos"][0];
    for (JsonValue info : {move, reply["rootInfo"]}) {
      EXPECT_EQ(info["winrate"], 0.5 + 0.25 * sign);
      EXPECT_EQ(info["scoreLead"], 2 * sign);
      EXPECT_EQ(info["scoreSelfplay"], 3 * sign);
      EXPECT_EQ(info["scoreStdev"], 4);
      EXPECT_EQ(info["utility"], 0.5 * sign);
    }
    EXPECT_EQ(move["lcb"], 0.5 + 0.125 * sign);
    EXPECT_EQ(move["ownership"][0], 0.25 * sign);
    EXPECT_EQ(reply["ownership"][0], 0.25 * sign);
    EXPECT_EQ(reply["ownershipStdev"][0], 0.5);
    EXPECT_EQ(reply["rootInfo"]["rawWinrate"], 0.5 + 0.5 * sign);
    EXPECT_EQ(reply["rootInfo"]["rawLead"], 5 * sign);
  }
}

TEST(JsonServer, OutlivesBadLines) {
  test::JsonClient client;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"nonsense", "one JSON object a line"},
      {"{\"id\":\"\xff\xfe\"}", "UTF-8"},
      {R"({"id":"a","komi":1e999})", "overflow"},
      {"[1]", "string \"id\""},
      {R"({"id":5})", "string \"id\""},
      {R"({"id":"a","action":"dance"})", "The action must be"},
      {std::string(100'000, '['), "nest at most 16"},
      {std::string(kMaxRequestBytes + 1, ' '), "at most 1048576 bytes"},
      {std::string(3 * kMaxRequestBytes, 'x'), "at most 1048576 bytes"}};
  for (const auto& [line, cause] : cases) {
    client.send_bytes(line + "\n \r\n");
    JsonValue reply = client.receive();
    EXPECT_EQ(reply.size(), 1);
    EXPECT_THAT(reply["error"].get<std::string>(), testing::HasSubstr(cause));
  }
  // A byte-order mark, an old Mac's line end, and none at the end.
  const std::string query = query_with(R"({"maxVisits":1})").dump();
  client.send_bytes("\xef\xbb\xbf" + query + "\r" + query);
  std::vector<JsonValue> replies = client.hang_up();
  ASSERT_EQ(replies.size(), 2);
  EXPECT_EQ(replies[0]["moveInfos"], JsonValue::array());
  EXPECT_EQ(replies[0]["rootInfo"]["visits"], 1);
}

TEST(JsonServer, SearchesByPriorityAndThenByArrival) {
  AnalysisServerSettings settings;
  settings.analyses = 1;
  test::JsonClient client(settings);
  client.send(endless_query("first"));
  client.receive();
  client.send(query_with(R"({"id":"a","analyzeTurns":[0,1,2],"priorities":[-5,9,0]})"));
  client.send(query_with(R"({"id":"b","analyzeTurns":[0,1]})"));
  client.send(R"({"id":"x","action":"terminate","terminateId":"b","turnNumbers":[1]})"_json);
  EXPECT_EQ(client.receive_settled()["turnNumbers"], JsonValue::array({1}));
  EXPECT_EQ(client.receive_settled(),
            R"({"id":"b","turnNumber":1,"isDuringSearch":false,"noResults":true})"_json);
  client.send(R"({"id":"y","action":"terminate","terminateId":"first"})"_json);
  EXPECT_EQ(client.receive_settled()["id"], "y");
  std::string order;
  for (JsonValue reply : client.hang_up()) {
    order += reply["id"].get<std::string>() + reply["turnNumber"].dump() + " ";
  }
  EXPECT_EQ(order, "first2 a1 a2 b0 a0 ");
}

TEST(JsonServer, TerminateAllEndsEachTurnOnce) {
  test::JsonClient client;
  for (int i = 0; i < 40; ++i) client.send(endless_query(std::to_string(i)));
  client.send(R"({"id":"all","action":"terminate_all"})"_json);
  std::multiset<std::string> ended;
  for (JsonValue reply : client.hang_up()) {
    if (reply["isDuringSearch"] == false) ended.insert(reply["id"].get<std::string>());
  }
  for (int i = 0; i < 40; ++i) EXPECT_EQ(ended.count(std::to_string(i)), 1);
}

TEST(JsonServer, TheEndOfInputEndsOnlyQueriesWithoutALimit) {
  test::JsonClient client;
  client.send(query_with(R"({"id":"endless","maxVisits":null,"reportDuringSearchEvery":1000})"));
  client.send(query_with(R"({"id":"limited","maxVisits":300})"));
  std::vector<JsonValue> replies = client.hang_up();
  ASSERT_EQ(replies.size(), 2);
  for (JsonValue& reply : replies) {
    EXPECT_EQ(reply["isDuringSearch"], false);
    EXPECT_EQ(reply["rootInfo"]["visits"] == 300, reply["id"] == "limited");
  }
}

TEST(JsonServer, MayQuitWithoutWaiting) {
  AnalysisServerSettings settings;
  settings.quit_without_waiting = true;
  test::JsonClient client(settings);
  client.send(query_with(R"({"maxVisits":1000000000000})"));
  EXPECT_THAT(client.hang_up(), testing::IsEmpty());
}

TEST(JsonServer, KeepsToAllowedMoves) {
  test::JsonClient client;
  client.send(query_with(R"({"allowMoves":[{"player":"B","moves":["A1"],"untilDepth":1}]})"));
  JsonValue moves = client.receive()["moveInfos"];
  ASSERT_EQ(moves.size(), 1);
  EXPECT_EQ(moves[0]["move"], "A1");
}

TEST(JsonClients, KaTrainPondersWhileItAnalysesAndAsksAHuman) {
  test::JsonClient client({}, true);
  auto query = R"({"id":"QUERY:1","rules":"new zealand","priority":1000,"analyzeTurns":[1],
      "maxVisits":10000000,"komi":6.5,"boardXSize":7,"boardYSize":7,"includeOwnership":true,
      "includeMovesOwnership":true,"includePolicy":true,"initialStones":[],"initialPlayer":"B",
      "moves":[["B","A7"]],"reportDuringSearchEvery":0.01,"overrideSettings":
      {"reportAnalysisWinratesAs":"BLACK","wideRootNoise":0.04}})"_json;
  client.send(query);
  EXPECT_EQ(client.receive()["isDuringSearch"], true);

  query.merge_patch(R"({"id":"QUERY:2","priority":-100,"maxVisits":25,
      "reportDuringSearchEvery":1.0,"overrideSettings":{"maxTime":800.0,
      "humanSLProfile":"preaz_8k","ignorePreRootHistory":false}})"_json);
  client.send(query);
  JsonValue reply = client.receive_settled();
  EXPECT_EQ(reply["id"], "QUERY:2");
  EXPECT_EQ(reply["rootInfo"]["visits"], 25);
  expect_members(reply["rootInfo"], "winrate scoreLead");
  expect_members(reply["moveInfos"][0], "move order visits winrate scoreLead prior pv humanPrior");
  EXPECT_EQ(reply["moveInfos"][0]["ownership"].size(), 49);
  EXPECT_EQ(reply["ownership"].size(), 49);
  for (JsonValue policy : {reply["policy"], reply["humanPolicy"]}) {
    ASSERT_EQ(policy.size(), 50);
    EXPECT_EQ(policy[0], -1);
    EXPECT_NEAR(policy[49].get<double>(), 1.0 / 49, 1e-4);
  }

  client.send(R"({"action":"terminate","terminateId":"QUERY:1","id":"QUERY:3"})"_json);
  EXPECT_EQ(client.receive_settled()["id"], "QUERY:3");
  reply = client.receive();
  EXPECT_EQ(reply["id"], "QUERY:1");
  EXPECT_EQ(reply["isDuringSearch"], false);
  EXPECT_FALSE(reply.contains("humanPolicy"));
  EXPECT_THAT(client.hang_up(), testing::IsEmpty());
}

TEST(JsonClients, OgatakProbesThenWaitsForEachEcho) {
  AnalysisServerSettings settings;
  settings.engine.dialect = engine::Dialect::kKataGo;
  test::JsonClient client(settings);
  client.send(R"({"id":"query_version","action":"query_version"})"_json);
  EXPECT_EQ(client.receive()["version"], "1.16.4");
  client.send(R"({"id":"test_bs29","rules":"Chinese","boardXSize":29,"boardYSize":29,
                  "maxVisits":1,"moves":[]})"_json);
  JsonValue reply = client.receive();
  EXPECT_EQ(reply["id"], "test_bs29");
  expect_members(reply, "error");

  client.send(R"({"id":"node_1:1","rules":"Tromp Taylor","komi":7,"boardXSize":5,"boardYSize":5,
      "maxVisits":1000000,"analysisPVLen":32,"reportDuringSearchEvery":0.1,"includePolicy":true,
      "firstReportDuringSearchAfter":0.001,"includeOwnership":true,"includeMovesOwnership":false,
      "overrideSettings":{"reportAnalysisWinratesAs":"BLACK","wideRootNoise":0.04},
      "avoidMoves":[{"player":"W","moves":["A5"],"untilDepth":1}],"initialStones":[],"moves":[],
      "initialPlayer":"W"})"_json);
  reply = client.receive();
  EXPECT_EQ(reply["rootInfo"]["currentPlayer"], "W");
  EXPECT_FALSE(reply["rootInfo"].contains("thisHash"));
  EXPECT_FALSE(reply["moveInfos"].empty());
  for (int order = 0; JsonValue move : reply["moveInfos"]) {
    EXPECT_EQ(move["order"], order++);
    EXPECT_NE(move["move"], "A5");
    EXPECT_EQ(move["pv"][0], move["move"]);
  }

  const auto stop = R"({"id":"stop!node_1:1","action":"terminate","terminateId":"node_1:1"})"_json;
  client.send(stop);
  EXPECT_EQ(client.receive_settled(), stop);
  EXPECT_EQ(client.receive()["isDuringSearch"], false);
  for (const JsonValue& action : {stop, R"({"id":"clear_cache","action":"clear_cache"})"_json}) {
    client.send(action);
    EXPECT_EQ(client.receive(), action);
  }
}

TEST(JsonClients, LizzieYzyGetsOneResultForEachPosition) {
  test::JsonClient client;
  auto query = R"({"maxVisits":2,"includePVVisits":true,"includeOwnership":true,"komi":7.5,
      "includeMovesOwnership":false,"boardXSize":19,"boardYSize":19,"moves":[],
      "rules":{"friendlyPassOk":true,"hasButton":false,"ko":"SIMPLE","scoring":"AREA",
               "suicide":false,"tax":"NONE","whiteHandicapBonus":"N"},
      "overrideSettings":{"reportAnalysisWinratesAs":"SIDETOMOVE"}})"_json;
  for (go::Point turn = 0; turn < 30; ++turn) {
    query["id"] = std::to_string(turn);
    query["analyzeTurns"] = {turn};
    client.send(query);
    query["moves"].push_back(
        JsonValue::array({turn % 2 == 0 ? "B" : "W", go::format_move(turn * 7, {19, 19})}));
  }
  std::set<int> turns;
  for (JsonValue reply : client.hang_up()) {
    EXPECT_TRUE(turns.insert(reply["turnNumber"].get<int>()).second);
    EXPECT_EQ(reply["id"], reply["turnNumber"].dump());
    JsonValue best = reply["moveInfos"][0];
    expect_members(best, "order move visits winrate lcb prior scoreLead scoreStdev pv");
    EXPECT_EQ(best["pvVisits"].size(), best["pv"].size());
    // It casts each one to a Double, which fails for "0".
    for (const JsonValue& owner : reply["ownership"]) ASSERT_TRUE(owner.is_number_float());
  }
  EXPECT_EQ(turns.size(), 30);
}

}  // namespace
}  // namespace kiai::protocol
