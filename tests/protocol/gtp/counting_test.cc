// The count as a GTP client sees it. The playing net here knows nothing, and must not matter.
#include "engine/player/levels.h"
#include "protocol/gtp/gtp_fixture.h"

namespace kiai::protocol {
namespace {

using testing::HasSubstr;

class GtpCount : public test::GtpFixture {
 protected:
  void play(std::string_view color, std::string_view vertices) {
    for (const std::string_view vertex : split_words(vertices)) {
      send("play " + std::string(color) + ' ' + std::string(vertex));
    }
  }

  // Black has columns A to D and White the rest, where a black stone is dead.
  void play_a_game_with_a_dead_stone(const std::string& rules) {
    send("boardsize 7\nkata-set-rules " + rules + "\nkomi 7.5");
    for (const char row : std::string_view("1234567")) {
      play("b", std::string("D") + row);
      play("w", std::string("E") + row);
    }
    play("b", "G4");
  }
};

TEST_F(GtpCount, ListsEachChainUnderOneStatus) {
  send("rectangular_boardsize 9 4");
  play("b", "B4 C4 D4 G4 G3 A2 B2 C2 D2 E2 F2 G2");
  play("w", "F4 A3 B3 C3 D3 E3 F3");
  EXPECT_EQ(ask("final_status_list seki"), "= B4 C4 D4\nF4 A3 B3 C3 D3 E3 F3");
  EXPECT_EQ(ask("final_status_list alive"), "= G4 G3 A2 B2 C2 D2 E2 F2 G2");
  EXPECT_EQ(ask("final_status_list dead"), "=");
}

TEST_F(GtpCount, APassThatEndsTheGameIsValuedAsItWillBeCounted) {
  net->net_traits.has_score = true;
  net->pass_logit = 20;
  for (const auto& [rules, result, lead] :
       {std::tuple("chinese", "= W+0.5", -0.5F), std::tuple("japanese", "= W+1.5", -1.5F)}) {
    play_a_game_with_a_dead_stone(rules);
    play("w", "pass");
    EXPECT_EQ(ask("final_score"), result);
    const search::AnalysisReport report = session().search_afresh(20);
    const auto pass = std::ranges::find(report.moves, go::kPass, &search::MoveReport::move);
    ASSERT_NE(pass, report.moves.end());
    EXPECT_EQ(pass->stats.lead, lead);
    EXPECT_EQ(pass->stats.win_rate, 0);
  }
}

TEST_F(GtpCount, EveryLevelClosesItsBordersBeforeItPasses) {
  net->pass_logit = 20;
  for (const char* level : {"1", "7", "10"}) {
    send("boardsize 7\nkata-set-rules japanese");
    engine::set_level(session(), level);
    for (const char row : std::string_view("234567")) {
      play("b", std::string("D") + row);
      play("w", std::string("E") + row);
    }
    play("b", "D1");
    EXPECT_THAT(ask("genmove w"), testing::Not(HasSubstr("pass"))) << level;
  }
}

TEST_F(GtpCount, PlaysOnWhileItsGroupsCanStillBeSaved) {
  net->pass_logit = 20;
  net->black_win_rate = 1;
  send("boardsize 9\nkata-set-rules japanese");
  play("b", "E5 E4 D6 D3 D2 D7 G7 G6 B6 F3 C5 F6 F2 H7 E1 C8 H2 B8 B5");
  play("w", "D4 D5 C6 C3 C2 G5 F7 G3 C4 H6 H4 F4 C7 B7 D8 A7");
  EXPECT_NE(ask("reg_genmove w"), "= pass");
  play("w", "E8");
  play("b", "pass");
  EXPECT_NE(ask("reg_genmove w"), "= pass");
}

TEST_F(GtpCount, AnEvenGameStaysEvenIfWhitePassesFirst) {
  send("play b A1\nplay w pass\nplay b A2");
  EXPECT_THAT(ask("printsgf"), testing::Not(HasSubstr("HA[")));
}

TEST_F(GtpCount, KataGosClientsMaySendAHandicapWithPasses) {
  settings.engine.dialect = engine::Dialect::kKataGo;
  send("clear_board\nplay b A1\nplay w pass\nplay b A2");
  EXPECT_THAT(ask("printsgf"), HasSubstr("HA[2]"));
}

TEST_F(GtpCount, ATripleKoHasNoWinner) {
  send("rectangular_boardsize 14 3\nkata-set-rules japanese");
  play("b", "B3 G3 M3 A2 F2 H2 L2 B1 G1 M1");
  play("w", "C3 H3 N3 B2 D2 J2 M2 O2 C1 H1 N1");
  const std::string round = "play b C2\nplay w G2\nplay b N2\nplay w B2\nplay b H2\nplay w M2\n";
  send(round + round);
  EXPECT_EQ(ask("final_score"), "= 0");
}

}  // namespace
}  // namespace kiai::protocol
