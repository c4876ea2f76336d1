// The engine's judgement of when to pass or resign, and of handicap points.
#include <gmock/gmock.h>

#include "engine/player/handicap_play.h"
#include "engine/player/move_choice.h"
#include "engine/player/passing.h"
#include "go/rules/handicap.h"
#include "search/clock/time_control.h"
#include "support/boards.h"

namespace kiai::engine {
namespace {

TEST(FreeHandicap, StartsFromTheFixedPointsAndKeepsOffTheEdge) {
  const go::BoardSize size{19, 19};
  const std::vector<go::Point> points = free_handicap_points(size, 20);
  EXPECT_EQ(std::vector(points.begin(), points.begin() + 9), go::fixed_handicap_points(size, 9));
  for (const go::Point point : points) EXPECT_EQ(go::Geometry::of(size).neighbors(point).size(), 4);
}

// A game, and a search for Black that wants one move.
struct StagedTurn {
  StagedTurn(std::string_view diagram, std::string_view rules_name, float komi)
      : game(test::board_from(diagram).size(), *go::named_rules(rules_name)) {
    const go::Board board = test::board_from(diagram);
    go::Rules rules = game.position().rules();
    rules.komi = komi;
    game.set_rules(rules);
    for (go::Point point = 0; point < board.area(); ++point) {
      if (board.at(point) != go::Color::kEmpty) game.play(board.at(point), point);
    }
    report.policy.assign(board.area() + 1, 0.01F);
  }

  void want(std::string_view vertex, float win_rate, float lead = 0) {
    const go::Move move = test::move_at(vertex, game.position().size());
    if (report.moves.empty()) report.best_move = move;
    report.moves.push_back({.move = move, .stats = {.win_rate = win_rate, .lead = lead}});
  }

  Turn turn(go::Color color = go::Color::kBlack) {
    position = game.position();
    position.set_to_move(color);
    return {game, position, report, traits};
  }

  std::string choose(decltype(adjust_for_passing)* adjust) {
    const Turn now = turn();
    return go::format_move(adjust(now, report.best_move, search::kForever), position.size());
  }

  go::Game game;
  go::Position position = game.position();
  search::AnalysisReport report;
  net::NetTraits traits;
};

// Black has 20 points to 15 in the first. The second adds a dead stone, the third two dame, and in
// the fourth the border is open.
constexpr std::string_view kClosedBoard = "...XO.. ...XO.. ...XO.. ...XO.. ...XO..";
constexpr std::string_view kDeadStoneBoard = "OX.XO.. ...XO.. ...XO.. ...XO.. ...XO..";
constexpr std::string_view kDameBoard = "..X.O.. ..XXO.. ...XO.. ..XXO.. ..X.O..";
constexpr std::string_view kOpenBoard = "...XO.. ...XO.. ...XO.. ...XO.. ....O..";

TEST(Passing, EndsGamesAsTheRulesAndPeopleExpect) {
  struct Case {
    std::string_view board;
    std::string_view rules;
    bool opponent_passed;
    std::string_view wanted;
    std::string played;  // A pattern.
  };
  for (const Case& each : std::vector<Case>{{kClosedBoard, "japanese", true, "B2", "pass"},
                                            {kClosedBoard, "japanese", false, "B2", "pass"},
                                            {kClosedBoard, "chinese", true, "B2", "pass"},
                                            {kClosedBoard, "chinese", false, "B2", "B2"},
                                            {kClosedBoard, "tromp-taylor", true, "B2", "pass"},
                                            {kDeadStoneBoard, "japanese", true, "A4", "pass"},
                                            {kDeadStoneBoard, "chinese", true, "A4", "pass"},
                                            {kDeadStoneBoard, "chinese", true, "pass", "pass"},
                                            {kDeadStoneBoard, "tromp-taylor", true, "A4", "A4"},
                                            {kDeadStoneBoard, "tromp-taylor", true, "pass", "A4"},
                                            {kDeadStoneBoard, "tromp-taylor", false, "pass", "A4"},
                                            {kDameBoard, "japanese", true, "D1", "pass"},
                                            {kDameBoard, "japanese", false, "D1", "D1"},
                                            {kDameBoard, "chinese", true, "D1", "D1"},
                                            {kOpenBoard, "japanese", true, "D1", "D1"},
                                            {kOpenBoard, "japanese", true, "pass", "[A-D][1-5]"}}) {
    StagedTurn staged(each.board, each.rules, 0.5F);
    if (each.opponent_passed) staged.game.play(go::Color::kWhite, go::kPass);
    staged.want(each.wanted, 0.8F);
    EXPECT_THAT(staged.choose(adjust_for_passing), testing::MatchesRegex(each.played))
        << each.board << ' ' << each.rules << ' ' << each.opponent_passed << ' ' << each.wanted;
  }
}

TEST(Passing, ClosesItsBordersEvenInALostGame) {
  for (const std::string_view rules : {"japanese", "chinese", "tromp-taylor"}) {
    for (const float komi : {-50.5F, 50.5F}) {
      StagedTurn staged(kOpenBoard, rules, komi);
      staged.want("pass", komi < 0 ? 1 : 0);
      staged.report.policy[test::move_at("D1", {7, 5})] = 0.1F;
      EXPECT_EQ(staged.choose(adjust_for_passing), "D1") << rules << ' ' << komi;
    }
  }
}

TEST(Passing, LeavesTheKosOfASekiAlone) {
  StagedTurn staged(".XOOOX.. XXXXOXX. .XOXOOX. XO.O.OX. OOOOOOX.", "japanese", 0.5F);
  staged.game.play(go::Color::kWhite, go::kPass);
  staged.want("C2", 0.8F);
  EXPECT_EQ(staged.choose(adjust_for_passing), "pass");
}

TEST(Passing, FillsADameRatherThanItsOwnTerritoryUnlessThatIsUrgent) {
  for (const auto& [dame_win_rate, played] : {std::pair(0.79F, "D1"), std::pair(0.5F, "B2")}) {
    StagedTurn staged(kDameBoard, "japanese", 0.5F);
    staged.want("B2", 0.8F);
    staged.want("D1", dame_win_rate);
    EXPECT_EQ(staged.choose(adjust_for_passing), played);
  }
}

TEST(Passing, ANetThatIsToldTheRulesFillsItsTerritoryOnlyToSavePoints) {
  for (const auto& [board, other] : {std::pair(kDameBoard, "D1"), {kClosedBoard, "pass"}}) {
    for (const auto& [lead, played] : {std::pair(19.5F, other), {17.0F, "B2"}}) {
      StagedTurn staged(board, "japanese", 0.5F);
      staged.traits = {.has_score = true, .reads_rules = true};
      staged.want("B2", 1, 20);
      staged.want(other, 1, lead);
      EXPECT_EQ(staged.choose(adjust_for_passing), played) << board << ' ' << lead;
    }
  }
}

TEST(Passing, SuchANetDoesNotPassIfItsSearchHardlyTriedThat) {
  StagedTurn staged(kClosedBoard, "japanese", 0.5F);
  staged.traits = {.has_score = true, .reads_rules = true};
  staged.want("B2", 1, 20);
  EXPECT_EQ(staged.choose(adjust_for_passing), "B2");
  staged.want("pass", 1, 20);
  staged.report.moves[0].edge_visits = 40;
  for (const auto& [visits, played] : {std::pair(9, "B2"), {10, "pass"}}) {
    staged.report.moves[1].edge_visits = visits;
    EXPECT_EQ(staged.choose(adjust_for_passing), played);
  }
}

TEST(Passing, WithoutASearchSuchANetPassesIfItsPolicyThinksOfThat) {
  for (const auto& [share, played] : {std::pair(0.04F, "B2"), {0.06F, "pass"}}) {
    StagedTurn staged(kClosedBoard, "japanese", 0.5F);
    staged.traits = {.has_score = true, .reads_rules = true};
    staged.report.best_move = test::move_at("B2", {7, 5});
    staged.report.policy[staged.report.best_move] = 0.2F;
    staged.report.policy.back() = share;
    EXPECT_EQ(staged.choose(adjust_for_passing), played);
  }
}

TEST(Passing, PlaysOnIfTheSearchSeesAWinThatTheCountDoesNot) {
  StagedTurn staged(kClosedBoard, "chinese", 9.5F);
  staged.game.play(go::Color::kWhite, go::kPass);
  staged.traits.has_score = true;
  staged.want("G3", 0.9F, 20);
  EXPECT_EQ(staged.choose(adjust_for_passing), "G3");
}

TEST(Passing, CleanupTakesDeadStonesEvenInAWonGame) {
  for (const auto& [board, played] :
       {std::pair(kDeadStoneBoard, "A4"), std::pair(kClosedBoard, "pass")}) {
    StagedTurn staged(board, "tromp-taylor", -30);
    staged.want("pass", 1);
    EXPECT_EQ(staged.choose(adjust_for_cleanup), played);
  }
}

TEST(Resigning, NeedsALowWinRateAndAClearDeficit) {
  const auto resigns = [](float win_rate, float lead) {
    StagedTurn staged(kClosedBoard, "chinese", 7.5F);
    for (int i = 0; i < 4; ++i) staged.game.play(go::Color::kWhite, go::kPass);
    staged.traits.has_score = true;
    staged.want("A1", win_rate, lead);
    return is_hopeless(staged.turn(), {}, std::nullopt);
  };
  EXPECT_TRUE(resigns(0.01F, -10));
  EXPECT_FALSE(resigns(0.1F, -10));
  EXPECT_FALSE(resigns(0.01F, -1.5F));
}

TEST(Resigning, WaitsLongerInAHandicapGameAndDistrustsAWrongKomi) {
  const auto resigns = [](go::Color color, float komi, std::optional<float> net_komi) {
    StagedTurn staged(kClosedBoard, "tromp-taylor", komi);
    for (int i = 0; i < 4; ++i) staged.game.play(go::Color::kWhite, go::kPass);
    staged.want("A1", 0);
    return is_hopeless(staged.turn(color), {}, net_komi);
  };
  EXPECT_TRUE(resigns(go::Color::kWhite, 0.5F, 7.5F));
  EXPECT_FALSE(resigns(go::Color::kBlack, 0.5F, 7.5F));
  EXPECT_FALSE(resigns(go::Color::kWhite, -40, std::nullopt));
  EXPECT_TRUE(resigns(go::Color::kBlack, -40, std::nullopt));
}

TEST(Temperature, DrawsMovesByMeritAndOtherwisePlaysTheBest) {
  StagedTurn staged(kClosedBoard, "chinese", 7.5F);
  for (const char* vertex : {"A1", "A2"}) staged.want(vertex, 0.5F);
  staged.report.moves[0].merit = 20;
  staged.report.moves[1].merit = 10;
  Random random(1);
  const auto seconds_in_1000 = [&](float temperature) {
    const PlaySettings settings{.temperature = temperature, .early_temperature = temperature};
    int count = 0;
    const Turn turn = staged.turn();
    for (int i = 0; i < 1000; ++i) {
      count += static_cast<int>(choose_move(turn, settings, random) != staged.report.best_move);
    }
    return count;
  };
  EXPECT_EQ(seconds_in_1000(0), 0);
  EXPECT_NEAR(seconds_in_1000(0.5F), 200, 40);
}

}  // namespace
}  // namespace kiai::engine
