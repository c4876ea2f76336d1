// Komi, handicaps, forks and even openings.
#include "selfplay/game_start.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "go/rules/handicap.h"
#include "net/inputs/native_codec.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace selfplay;

TEST(KomiDraw, ARangeGivesEachHalfPointEqually) {
  const KomiDraw komi{.range = Range{5.5F, 8.5F}, .wide_share = 0};
  Random random(1);
  std::map<float, int> counts;
  for (int i = 0; i < 7000; ++i) ++counts[komi.draw(7, random)];
  ASSERT_EQ(counts.size(), 7U);
  for (int step = 0; step < 7; ++step) EXPECT_NEAR(counts[5.5F + 0.5F * step], 1000, 120);
}

TEST(KomiDraw, OnlyWideGamesLeaveThreeDeviations) {
  const auto outliers = [](float wide_share) {
    Random random(1);
    int count = 0;
    for (int i = 0; i < 10'000; ++i) {
      count += std::fabs(KomiDraw{.wide_share = wide_share}.draw(7, random) - 7) > 3 ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(outliers(0), 0);
  EXPECT_NEAR(outliers(0.05F), 500 * 0.745, 60);
}

class Start : public testing::Test {
 protected:
  GameStart draw(const data::GameRecord& previous = {}) {
    return {params, {.size = {9, 9}}, previous, nullptr, random};
  }

  // For a net to which Black leads by `points` before komi.
  static net::Prediction lead_in(const go::Position& position, float points) {
    return {.lead = (points - position.rules().komi) * go::sign_of(position.to_move())};
  }

  StartParams params{.komi = {.spread = 0}};
  Random random{1};
};

TEST_F(Start, AHandicapStandsOnTheFixedPointsAndWhiteBegins) {
  params.handicap_share = 1;
  params.most_handicap = 4;
  params.fair_handicap_share = 0;
  std::set<int> stones;
  for (int i = 0; i < 50; ++i) {
    const GameStart start = draw();
    const auto count = static_cast<int>(start.record().handicap.size());
    ASSERT_EQ(start.record().handicap, go::fixed_handicap_points({9, 9}, count));
    ASSERT_EQ(start.position().to_move(), go::Color::kWhite);
    ASSERT_EQ(start.record().rules.komi, 0.5F);
    ASSERT_FALSE(start.question());
    stones.insert(count);
  }
  EXPECT_THAT(stones, testing::ElementsAre(2, 3, 4));
}

TEST_F(Start, AFairKomiCancelsTheLeadAndKeepsTheOffsetDrawn) {
  params.handicap_share = params.fair_handicap_share = 1;
  params.komi = {.range = Range{8.0F, 8.0F}, .wide_share = 0};
  for (const auto& [points, komi] : {std::pair(20.4F, 21.5F), std::pair(500.0F, 81.0F)}) {
    GameStart start = draw();
    while (const auto asked = start.question()) start.answer(lead_in(*asked, points));
    EXPECT_EQ(start.record().rules.komi, komi);
  }
}

TEST_F(Start, AForkKeepsTheBestOfAFewRandomMovesAtAFairKomi) {
  params.fork_share = 1;
  params.fork_depth = 1000;
  data::GameRecord parent{.size = {9, 9}, .handicap = {20, 60}};
  for (const go::Move move : {40, 41, 42}) parent.add_turn(move, 9, 0, 0);
  GameStart start = draw(parent);
  std::set<go::Move> tried;
  while (const auto asked = start.question()) {
    tried.insert(asked->recent_move(0));
    net::Prediction prediction = lead_in(*asked, 30);
    // The reply's chances rise with the point's number.
    prediction.win = static_cast<float>(asked->recent_move(0)) / 81;
    start.answer(prediction);
  }
  EXPECT_THAT(tried, testing::SizeIs(testing::AllOf(testing::Ge(3), testing::Le(10))));
  const data::GameRecord& fork = start.record();
  ASSERT_EQ(fork.turns.size(), 3U);
  EXPECT_EQ(fork.turns[1].move, 41);
  EXPECT_EQ(fork.turns[2].move, *tried.begin());
  EXPECT_EQ(fork.handicap, parent.handicap);
  EXPECT_EQ(fork.rules.komi, 30);
  EXPECT_EQ(fork.row_count(), 0);
}

// To this net a position is even just if the centre of a 5x5 board is taken.
void wants_the_centre(net::NetInput input, std::span<float> row) {
  const bool is_taken =
      (input.points[12] & (1 << net::native::kOwnStone | 1 << net::native::kEnemyStone)) != 0;
  row[net::native::kSpatialOutputs * input.points.size() + net::native::kWinLogit] =
      is_taken ? 0 : 1;
}

TEST(EvenOpenings, AreEvenDistinctAndOfEveryLength) {
  FakeBackend backend(wants_the_centre);
  const backend::Model model{&backend, fake_net(), net::native::codec()};
  Random random(1);
  const auto found = play::OpeningFinder(model, {5, 5}, {}, {.count = 60, .most_moves = 4})
                         .find(model.net, random);
  std::set<std::uint64_t> keys;
  std::set<std::size_t> lengths;
  for (const play::JudgedOpening& opening : found) {
    go::Position position({5, 5}, {});
    for (const go::Move move : opening.moves) position.play(move);
    EXPECT_TRUE(opening.is_even);
    EXPECT_NE(position.board().at(12), go::Color::kEmpty);
    keys.insert(play::key_under_symmetry(position.board()));
    lengths.insert(opening.moves.size());
  }
  EXPECT_EQ(keys.size(), 60U);
  EXPECT_THAT(lengths, testing::ElementsAre(2, 3, 4));
}

TEST(EvenOpenings, ABookFallsBackOnTheLeastUneven) {
  FakeBackend backend([](net::NetInput input, std::span<float> row) {
    wants_the_centre(input, row);
    row[net::native::kSpatialOutputs * input.points.size() + net::native::kWinLogit] += 1;
  });
  OpeningBook book({.source = "self", .own = {.count = 16}},
                   {&backend, fake_net(), net::native::codec()}, {5, 5}, {}, 1);
  std::set<play::Opening> dealt;
  for (int i = 0; i < 16; ++i) dealt.insert(book.deal());
  EXPECT_THAT(dealt, testing::AllOf(testing::SizeIs(4), testing::Each(testing::Contains(12))));
}

}  // namespace
}  // namespace kiai::test
