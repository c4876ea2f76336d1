// The GTP commands that search: limits, streaming, pondering, resigning and handicap play.
#include "protocol/gtp/gtp_fixture.h"
#include "support/boards.h"

namespace kiai::protocol {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using GtpSearch = test::GtpFixture;

constexpr std::int64_t kEndlessVisits = 1LL << 50;

TEST_F(GtpSearch, OnlyGenmovePlaysItsMove) {
  send("reg_genmove b\nkata-search b\nkata-search_analyze b\nkata-benchmark 3");
  EXPECT_TRUE(session().game().steps().empty());
  send("genmove w\nlz-genmove_analyze w");
  EXPECT_EQ(session().game().steps().size(), 2);
  EXPECT_EQ(session().position().to_move(), go::Color::kBlack);
}

TEST_F(GtpSearch, CountsItsEvaluations) {
  EXPECT_EQ(ask("kiai-evaluations"), "= 0");
  send("kata-benchmark 1");
  EXPECT_EQ(ask("kiai-evaluations"), "= 1");
}

TEST_F(GtpSearch, KeepsTheTreeUntilKomiChangesOrTheCacheIsCleared) {
  settings.engine.visits = 30;
  const auto playouts_after = [&](const std::string& line) {
    send(line + "\nreg_genmove b");
    return session().last_decision()->report.playouts;
  };
  const std::int64_t afresh = playouts_after("");
  EXPECT_EQ(playouts_after("komi 7"), 0);
  EXPECT_EQ(playouts_after("komi 0"), afresh);
  EXPECT_EQ(playouts_after("clear_cache"), afresh);
}

TEST_F(GtpSearch, KeepsTheTreeForACountedPassButNotThePlayAfterIt) {
  settings.engine.visits = 2000;
  settings.rules = *go::named_rules("chinese");
  net->net_traits.reads_rules = net->net_traits.has_score = true;
  net->pass_logit = 2;
  send("reg_genmove b\nplay b pass\nreg_genmove w");
  const search::AnalysisReport& report = session().last_decision()->report;
  EXPECT_LT(report.playouts, report.root.visits - 1);
  const auto pass = std::ranges::find(report.moves, go::kPass, &search::MoveReport::move);
  ASSERT_NE(pass, report.moves.end());
  EXPECT_EQ(pass->stats.win_rate, 1);
}

TEST_F(GtpSearch, TheClockEndsASearch) {
  settings.engine.visits = kEndlessVisits;
  EXPECT_THAT(ask("time_settings 600 0 0\ntime_left b 0 0\ngenmove b"),
              ContainsRegex("[A-E][1-5]$"));
}

TEST_F(GtpSearch, AMoveIsChargedToItsPlayersClock) {
  send("time_settings 0 600 5\ngenmove w");
  EXPECT_EQ(session().clock(go::Color::kWhite).left().count, 4);
  EXPECT_EQ(session().clock(go::Color::kBlack).left().count, 5);
}

TEST_F(GtpSearch, NoMoveOnTheClockIsTheNetsFirstOnItsBoard) {
  const auto evaluations_for = [&](const std::string& lines) {
    const int before = backend.evaluations();
    send(lines);
    return backend.evaluations() - before;
  };
  EXPECT_EQ(evaluations_for("boardsize 6"), 0);
  EXPECT_EQ(evaluations_for("time_left b 60 0"), 1);
  EXPECT_EQ(evaluations_for("time_settings 60 0 0\ntime_left w 50 0\nclear_board"), 0);
  EXPECT_EQ(evaluations_for("boardsize 7"), 1);
}

TEST_F(GtpSearch, AHugeLagAllowanceLeavesHalfOfAPeriod) {
  settings.time.lag = 60;
  send("time_settings 0 100 5\ngenmove w");
  EXPECT_EQ(visits_of_last_move(), 4);
  EXPECT_NEAR(session().clock(go::Color::kWhite).left().seconds, 85, 5);
}

TEST_F(GtpSearch, SearchesLessAfterAPass) {
  settings.engine.visits = 40;
  settings.effort_after_pass = 0.25F;
  send("play b pass\ngenmove w");
  EXPECT_EQ(visits_of_last_move(), 10);
}

TEST_F(GtpSearch, AnyLineEndsAnAnalysisThatNoLimitDoes) {
  EXPECT_THAT(interject("1 lz-analyze 1", " order 9 ", "\n2 name"),
              MatchesRegex("=1\n(info move [^\n]*\n)+\n=2 kiai\n\n"));
}

TEST_F(GtpSearch, AnAnalysisWithoutAnIntervalIsSilent) {
  EXPECT_EQ(interject("kata-analyze", "=", "name"), "=\n\n= kiai\n\n");
}

TEST_F(GtpSearch, AnalysesForThePlayerWhoseTurnTheRecordGives) {
  net->black_win_rate = 0.75F;
  send("play w A1\nplay w A2\nplay b A3\nundo");
  EXPECT_THAT(interject("lz-analyze 1", "info", ""), HasSubstr(" winrate 7500 "));
  EXPECT_THAT(interject("lz-analyze w 1", "info", ""), HasSubstr(" winrate 2500 "));
}

TEST_F(GtpSearch, ReportsInTheChosenPerspective) {
  net->net_traits.has_score = net->net_traits.has_ownership = true;
  net->black_win_rate = 0.75F;
  net->black_lead = 3;
  settings.engine.perspective = engine::Perspective::kBlack;
  EXPECT_THAT(ask("kata-search_analyze w maxmoves 1 rootInfo true ownership true"),
              MatchesRegex("=\ninfo move .* winrate 0.75 scoreMean 3 .* order 0 pv[ A-E1-5]+ "
                           "rootInfo visits 4 .* winrate 0.75 .* ownership( 0.2500){25}\nplay .."));
}

TEST_F(GtpSearch, EvenOneVisitGivesAReportWithAMove) {
  settings.engine.visits = 1;
  net->favourite = 0;
  EXPECT_THAT(ask("lz-genmove_analyze b"),
              MatchesRegex("=\ninfo move A5 visits 0 [^\n]* order 0 pv A5\nplay A5"));
}

TEST_F(GtpSearch, MinimumMovesStayWithinWhatIsAllowed) {
  const std::string reply = ask("kata-search_analyze b minmoves 25 allow b B2:C3,E5 1");
  EXPECT_THAT(reply, MatchesRegex("=\n(info move ([BC][23]|E5) [^\n]*){5}\nplay ([BC][23]|E5)"));
  EXPECT_THAT(reply, Not(HasSubstr("order 5")));
}

TEST_F(GtpSearch, FiltersThatLeaveNoMoveLeaveThePass) {
  send("play w A1");
  for (const std::string filter : {"allow b A1 1", "avoid b A1:E5,pass 1"}) {
    EXPECT_THAT(ask("kata-search_analyze b minmoves 9 " + filter),
                MatchesRegex("=\ninfo move pass [^\n]* order 0 pv[ A-E1-5pas]+\nplay pass"));
  }
}

TEST_F(GtpSearch, LeelaZerosFormJoinsAllowedMoves) {
  EXPECT_THAT(ask("lz-genmove_analyze b minmoves 9 allow b A1 1 allow b B2 1"),
              MatchesRegex("=\n(info move (A1|B2) [^\n]*){2}\nplay (A1|B2)"));
}

TEST_F(GtpSearch, InputCancelsOnlyACancellableSearch) {
  send("kata-genmove_analyze b 1\nname");
  EXPECT_EQ(visits_of_last_move(), 4);
  send("lz-setoption name Visits value 1000000000");
  EXPECT_EQ(serve("kata-search_cancellable w\n\n"), "= cancelled\n\n");
  EXPECT_THAT(interject("kata-search_analyze_cancellable w 1", "info", "name"),
              EndsWith("\nplay cancelled\n\n= kiai\n\n"));
  EXPECT_THAT(interject("lz-genmove_analyze w 1", "info", "# interrupt"),
              ContainsRegex("\nplay [A-E][1-5]\n\n$"));
}

TEST_F(GtpSearch, PondersThroughClockCommandsUntilTheGameIsOver) {
  settings.ponder = true;
  settings.engine.visits.reset();
  settings.engine.playouts = 2;
  send("genmove b\ntime_left b 600 0");
  const int before = backend.evaluations();
  while (backend.evaluations() < before + 30) std::this_thread::yield();
  send("kgs-game_over");
  const int after = backend.evaluations();
  send("showboard\nreg_genmove w");
  EXPECT_GE(visits_of_last_move(), 30);
  EXPECT_LE(backend.evaluations(), after + 3);  // Two playouts, and the root anew.
}

TEST_F(GtpSearch, ResignsOnTheThirdHopelessTurn) {
  net->black_win_rate = 0.999F;
  send("set_position b A1\nplay b A2\nplay b A3\nplay b A4\nplay w E1");
  for (const char* point : {"A5", "B1", "B2", "B3", "B4", "B5", "C1", "C2", "C3", "C4", "C5"}) {
    send(std::string("play b ") + point);
  }
  EXPECT_THAT(serve("kata-search w\nkata-search w\nkata-search w\ngenmove w\ngenmove w"),
              Not(HasSubstr("resign")));
  EXPECT_THAT(ask("reg_genmove w"), Not(HasSubstr("resign")));
  EXPECT_EQ(ask("genmove w"), "= resign");
  send("kata-set-param resignMinMovesPerBoardArea 0.9");
  EXPECT_THAT(ask("genmove w"), Not(HasSubstr("resign")));
}

TEST_F(GtpSearch, EachDialectWritesItsOwnStderr) {
  net->favourite = 0;
  EXPECT_EQ(stderr_of("reg_genmove b"), "");
  const auto set = [&](const Settings& values) {
    session().configure([&](const Options& options) { options.set(values); });
  };
  set({{"dialect", "leelaz"}});
  EXPECT_THAT(stderr_of("reg_genmove b"), StartsWith("  A5 ->       3 (V: 50.00%) (LCB: "));
  set({{"quiet", "true"}, {"chat", "true"}});
  EXPECT_THAT(stderr_of("reg_genmove b"),
              MatchesRegex("[^\n]*KataGo[^\n]*\nMALKOVICH:Visits 4 Winrate 50.00% [^\n]* PV A5.*"));
}

TEST_F(GtpSearch, AHumanStyleNetPlaysOnceItHasAProfile) {
  const auto imitator = std::make_shared<test::DictatedCodec>();
  imitator->favourite = 1;
  human = model_of(imitator);
  net->favourite = 0;
  EXPECT_EQ(ask("reg_genmove b"), "= A5");
  send("kata-set-param humanSLProfile rank_5k");
  EXPECT_EQ(ask("reg_genmove b"), "= B5");
  EXPECT_EQ(imitator->last_hints().profile, net::parse_human_profile("rank_5k"));
  EXPECT_THAT(ask("kata-raw-human-nn 0"), HasSubstr("\nwhiteScoreSq "));
}

TEST_F(GtpSearch, OnlyWhiteInAHandicapGameAssumesAnAdvantage) {
  settings.size = {13, 13};
  settings.engine.visits = 1;
  net->net_traits.family = net::NetTraits::Family::kKataGo;
  const auto advantage_after = [&](const std::string& lines) {
    send("clear_board\n" + lines);
    return net->last_hints().playout_advantage;
  };
  EXPECT_EQ(advantage_after("komi 0.5\ngenmove w"), 0);
  EXPECT_EQ(advantage_after("fixed_handicap 2\ngenmove w"), 0.5F);
  EXPECT_EQ(advantage_after("fixed_handicap 9\ngenmove w"), 2.5F);
  EXPECT_EQ(advantage_after("fixed_handicap 9\ngenmove b"), 0);
}

TEST_F(GtpSearch, DynamicKomiAddsOnlyWhatWhiteNeedsToFight) {
  settings.size = {13, 13};
  settings.dynamic_komi = true;
  net->net_traits.takes_assumed_komi = true;
  net->black_win_rate = 0.9F;
  send("komi 0.5\ngenmove b");
  EXPECT_EQ(net->last_hints().assumed_komi, 0.5F);
  send("clear_board\nfixed_handicap 4\ngenmove w");
  EXPECT_EQ(net->last_hints().assumed_komi, 21.5F);
}

}  // namespace
}  // namespace kiai::protocol
