#include "engine/player/levels.h"

#include <map>

#include "engine/player/weak_play.h"
#include "go/notation.h"
#include "go/records/sgf/reader.h"
#include "protocol/gtp/gtp_fixture.h"

namespace kiai::engine {
namespace {

class Levels : public test::GtpFixture {};

TEST_F(Levels, EachSeesOrReadsMoreThanTheOneBelow) {
  const std::span<const Level> levels = numbered_levels();
  ASSERT_GE(levels.size(), 10);
  settings.engine.visits = 200;
  std::int64_t visits_below = 0;
  float miss_chance_below = 1;
  for (const Level& level : levels) {
    set_level(session(), level.name);
    send("reg_genmove b");
    EXPECT_TRUE(level.miss_chance < miss_chance_below || visits_of_last_move() > visits_below)
        << level.name;
    visits_below = visits_of_last_move();
    miss_chance_below = level.miss_chance;
  }
  EXPECT_EQ(visits_below, 200);
}

TEST_F(Levels, AnEarlierSearchLendsAWeakLevelNothing) {
  send("reg_genmove b");
  set_level(session(), "1");
  send("reg_genmove b");
  EXPECT_EQ(visits_of_last_move(), 1);
}

TEST_F(Levels, AWeakLevelPlaysOnWhereAStrongOneResigns) {
  net->net_traits.has_score = true;
  settings.resign_after = 0;
  settings.resign_turns = 1;
  net->black_win_rate = 0;
  net->black_lead = -5 - settings.resign_margin;
  EXPECT_EQ(ask("genmove b"), "= resign");
  set_level(session(), "1");
  EXPECT_NE(ask("genmove b"), "= resign");
}

TEST_F(Levels, ARankNeedsAHumanStyleNet) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT([&] { set_level(session(), "5k"); },
              ThrowsMessage<UsageError>(HasSubstr("needs a human-style net")));
  EXPECT_THAT([&] { set_level(session(), "11"); }, ThrowsMessage<UsageError>(HasSubstr("1 to 10")));
  EXPECT_EQ(session().settings().level.name, "10");
}

TEST_F(Levels, ARankPlaysTheHumanStyleNetsMove) {
  const auto imitator = std::make_shared<test::DictatedCodec>();
  imitator->favourite = 1;
  human = model_of(imitator);
  net->favourite = 0;
  for (const Level& rank : rank_levels()) EXPECT_TRUE(rank.profile) << rank.name;
  set_level(session(), "3D");
  EXPECT_EQ(ask("reg_genmove b"), "= B5");
  EXPECT_EQ(imitator->last_hints().profile, net::parse_human_profile("rank_3d"));
  set_level(session(), "10");
  EXPECT_EQ(ask("reg_genmove b"), "= A5");
}

// The share of Black's turns that each move gets. A9 is Black's eye, J9 a self-atari, and White has
// just played E2.
std::map<std::string, double> noticed_shares(const std::map<std::string, float>& policy,
                                             float miss_chance) {
  constexpr int kDraws = 2000;
  const go::Game game = go::read_sgf("(;SZ[9]AB[ba][ab]AW[ha];W[eh])", {});
  const go::BoardSize size = game.position().size();
  search::AnalysisReport report{.policy = std::vector<float>(size.area() + 1)};
  for (const auto& [move, share] : policy) report.policy[*go::parse_move(move, size)] = share;
  Random random(1);
  std::map<std::string, double> shares;
  for (int draw = 0; draw < kDraws; ++draw) {
    const go::Move move =
        choose_noticed_move({game, game.position(), report, {}}, miss_chance, random);
    shares[go::format_move(move, size)] += 1.0 / kDraws;
  }
  return shares;
}

TEST(WeakPlay, MissesGoodMovesButPlaysNoSenselessOne) {
  const auto shares =
      noticed_shares({{"E5", 0.8F}, {"A9", 0.05F}, {"J9", 0.05F}, {"C5", 0.01F}}, 0.9F);
  EXPECT_THAT(shares, testing::ElementsAre(testing::Key("C5"), testing::Key("E5")));
  EXPECT_GT(shares.at("C5"), 0.3);
}

TEST(WeakPlay, NoticesAnswersToTheLastMoveMoreOften) {
  EXPECT_GT(noticed_shares({{"E3", 0.8F}, {"C5", 0.1F}}, 0.5F).at("E3"),
            noticed_shares({{"E7", 0.8F}, {"C5", 0.1F}}, 0.5F).at("E7") + 0.1);
}

}  // namespace
}  // namespace kiai::engine
