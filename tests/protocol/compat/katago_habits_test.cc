// What clients and scripts that were written for KataGo count on.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "protocol/analysis/request.h"
#include "protocol/gtp/gtp_fixture.h"

namespace kiai::protocol {
namespace {

class KataGoHabits : public test::GtpFixture {
 protected:
  // What the net is told of the root.
  net::NetHints hints_in_a_search_by(const search::AnalysisSettings& search, float komi = 7.5F) {
    search::AnalysisPool pool(model_of(net), {.threads = 1});
    search::Analysis analysis(pool);
    analysis.start(go::Game({5, 5}, {.komi = komi}).position(), search, {.visits = 1});
    analysis.wait();
    return net->last_hints();
  }
};

TEST_F(KataGoHabits, EveryParameterThatWasSetReadsBack) {
  for (const auto& [key, value] : Settings{{"antiMirror", "true"},
                                           {"nnPolicyTemperature", "1.25"},
                                           {"numSearchThreads", "96"},
                                           {"playoutDoublingAdvantagePla", "W"},
                                           {"wideRootNoise", "0.5"}}) {
    stderr_of(fmt::format("kata-set-param {} {}", key, value));
    EXPECT_EQ(ask("kata-get-param " + key), "= " + value);
  }
  EXPECT_EQ(ask("kata-get-param analysisWideRootNoise"), "= 0.04");
  EXPECT_THAT(ask(R"(kata-set-params {"antiMirror":false,"maxVisits":0})"),
              testing::StartsWith("?"));
  EXPECT_THAT(ask("kata-set-param cudaDeviceToUse 1"), testing::StartsWith("?"));

  const std::string all = ask("kata-get-params").substr(2);
  EXPECT_EQ(nlohmann::json::parse(all)["antiMirror"], true);
  EXPECT_EQ(nlohmann::json::parse(all).size(), split_words(ask("kata-list-params")).size() - 1);
  stderr_of("kata-set-params " + all);
  EXPECT_EQ(ask("kata-get-params").substr(2), all);
}

TEST_F(KataGoHabits, AGivenAdvantageReplacesTheOneForAHandicap) {
  ASSERT_TRUE(session().settings().handicap_play);
  send("kata-set-param playoutDoublingAdvantage 0");
  EXPECT_FALSE(session().settings().handicap_play);
}

TEST_F(KataGoHabits, AThreadCountOnlyLimitsOurOwnChoice) {
  backend.facts = {.is_gpu = true, .search_threads = 2};
  const auto threads_at_most = [&](int most) {
    send(fmt::format("kata-set-param numSearchThreads {}", most));
    return session().pool().layout().threads;
  };
  EXPECT_EQ(threads_at_most(96), 2);
  EXPECT_EQ(threads_at_most(1), 1);
}

TEST_F(KataGoHabits, AnalysisHidesTheHistoryAndPlayDoesNot) {
  const auto history_in_analysis = [&] {
    net->least_history = net::NetHints().history_limit;
    interject("kata-analyze 1", "info", "clear_cache");
    return net->least_history;
  };
  EXPECT_EQ(history_in_analysis(), 0);
  send("reg_genmove b");
  EXPECT_EQ(net->last_hints().history_limit, net::NetHints().history_limit);
  send("kata-set-param analysisIgnorePreRootHistory false");
  EXPECT_EQ(history_in_analysis(), net::NetHints().history_limit);
}

TEST_F(KataGoHabits, ALeelaZeroNetAlwaysSeesTheHistory) {
  EXPECT_EQ(hints_in_a_search_by({.ignore_history = true}).history_limit, 0);
  net->net_traits.family = net::NetTraits::Family::kLeelaZero;
  EXPECT_EQ(hints_in_a_search_by({.ignore_history = true}).history_limit,
            net::NetHints().history_limit);
}

TEST(HiddenHistory, LeavesOurOwnNetsOnlyTheMovesSince) {
  const auto planes_after = [](std::initializer_list<go::Move> moves, int history) {
    go::Game game({3, 3}, {});
    for (const go::Move move : moves) game.play(game.position().to_move(), move);
    std::vector<std::uint32_t> points(9);
    std::vector<float> globals(net::native::kGlobals);
    go::MoveBuffer buffer;
    net::native::codec()->encode(game.position(), game.position().legal_moves(buffer), 0,
                                 {.history_limit = history}, {points, globals});
    return points;
  };
  EXPECT_EQ(planes_after({0, 4, 8}, 0), planes_after({8, 4, 0}, 0));
  EXPECT_NE(planes_after({0, 4, 8}, 1), planes_after({8, 4, 0}, 1));
  EXPECT_EQ(planes_after({0, 4, 8, 2}, 1), planes_after({8, 4, 0, 2}, 1));
}

TEST_F(KataGoHabits, ANetForOneKomiIsToldTheTrueOneInEverySearch) {
  EXPECT_EQ(hints_in_a_search_by({}, 0.5F).assumed_komi, std::nullopt);
  net->net_traits = {.takes_assumed_komi = true, .only_komi = 7.5F};
  EXPECT_EQ(hints_in_a_search_by({}, 0.5F).assumed_komi, 0.5F);
  EXPECT_EQ(hints_in_a_search_by({}, 400).assumed_komi, 60);
  EXPECT_EQ(hints_in_a_search_by({.komi_correction = false}, 0.5F).assumed_komi, std::nullopt);
  EXPECT_EQ(stderr_of("komi 3\ngenmove b"), "");
  EXPECT_EQ(net->last_hints().assumed_komi, 3);
}

TEST_F(KataGoHabits, TheBareAnalysisCommandsWorkButAreNotListed) {
  EXPECT_THAT(ask("genmove_analyze b"), testing::ContainsRegex("winrate 0.500000 .*\nplay "));
  EXPECT_THAT(interject("analyze w 1", "info", "name"), testing::HasSubstr(" scoreLead 0.00000 "));
  EXPECT_EQ(ask("known_command analyze"), "= false");
  EXPECT_THAT(ask("list_commands"), testing::Not(testing::ContainsRegex("\n(genmove_)?analyze")));
}

TEST_F(KataGoHabits, ASizeMayHaveAColon) {
  send("boardsize 9:13");
  EXPECT_EQ(session().position().size(), (go::BoardSize{9, 13}));
  send("rectangular_boardsize 7:5");
  EXPECT_EQ(session().position().size(), (go::BoardSize{7, 5}));
  EXPECT_EQ(ask("boardsize 9:99"), "? unacceptable size");
  EXPECT_THAT(ask("boardsize 9:"), testing::StartsWith("? syntax error"));
}

Query query_with_members(const nlohmann::json& members) {
  nlohmann::json query =
      R"({"id":"a","moves":[],"rules":"aga","boardXSize":9,"boardYSize":9})"_json;
  query.update(members);
  const Request request = parse_request(query.dump(), {});
  EXPECT_THAT(request.replies, testing::IsEmpty());
  return std::get<Query>(request.work);
}

TEST(KataGoQueries, TakeTheKomiOfTheirRulesUnlessTheyHaveTheirOwn) {
  nlohmann::json members = R"({"rules":{"scoring":"AREA","komi":-20.5}})"_json;
  EXPECT_EQ(query_with_members(members).start.position().rules().komi, -20.5F);
  members["komi"] = 3;
  EXPECT_EQ(query_with_members(members).start.position().rules().komi, 3);
}

TEST(KataGoQueries, AvoidAnyNumberOfEntriesAndTheLastDepthHolds) {
  nlohmann::json entries;
  for (int i = 0; i < 200; ++i) {
    entries.push_back(
        {{"player", i % 2 == 0 ? "B" : "W"}, {"moves", {"A9"}}, {"untilDepth", 200 - i}});
  }
  EXPECT_THAT(query_with_members({{"avoidMoves", entries}}).settings.analysis.filters,
              testing::UnorderedElementsAre(search::MoveFilter{go::Color::kBlack, {0}, 2},
                                            search::MoveFilter{go::Color::kWhite, {0}, 1}));
}

TEST(KataGoQueries, WidenTheRootByKataGosKeyAndAreNotWarnedOfWhatHoldsAnyway) {
  const auto members = R"({"overrideSettings":{"wideRootNoise":0.5,"antiMirror":false}})"_json;
  EXPECT_EQ(query_with_members(members).settings.wide_root_noise, 0.5F);
}

}  // namespace
}  // namespace kiai::protocol
