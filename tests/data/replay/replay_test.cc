// The memories, and the order in which their samples are replayed.
#include "data/replay/replay.h"

#include <gmock/gmock.h>

#include <map>
#include <numeric>

namespace kiai::test {
namespace {

using namespace data;

using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;
using testing::Pair;

using Counts = std::map<std::int64_t, int>;

// Holds 0 to `size` - 1 without storing them.
class Numbers final : public ReplayMemory<std::int64_t> {
 public:
  explicit Numbers(std::int64_t size) : size_(size) {}
  std::int64_t size() const override { return size_; }
  std::optional<std::int64_t> add(std::int64_t sample, GroupId /*group*/) override {
    return sample;
  }
  void shuffle(std::uint64_t seed) override { deck_ = RowDeck({0, size_}, seed); }
  const std::int64_t& draw() override { return drawn_ = deck_.draw(); }

 private:
  std::int64_t size_;
  std::int64_t drawn_ = 0;
  RowDeck deck_{{}, 0};
};

struct Replayed {
  int steps = 0;
  Counts fresh;  // How often each came in a batch's first ten places.
  Counts rest;
};

// Batches of 32 with 10 fresh samples, whose numbers follow the memory's.
Replayed replay(std::int64_t fresh, std::int64_t remembered, std::uint64_t seed = 1) {
  Numbers memory(remembered);
  std::vector<std::int64_t> samples(fresh);
  std::iota(samples.begin(), samples.end(), remembered);
  Replayed tally;
  for (ReplayRound<std::int64_t> round(samples, memory, 10, seed); round.steps_left() > 0;
       ++tally.steps) {
    std::array<std::int64_t, 32> batch{};
    round.next_batch(batch);
    for (int i = 0; i < 32; ++i) ++(i < 10 ? tally.fresh : tally.rest)[batch[i]];
  }
  return tally;
}

auto each_within(std::int64_t begin, std::int64_t end, const testing::Matcher<int>& count) {
  return Each(Pair(AllOf(Ge(begin), testing::Lt(end)), count));
}

Counts draw_from(ReplayMemory<std::int64_t>& memory, std::int64_t draws, std::int64_t bin = 1) {
  memory.shuffle(1);
  Counts counts;
  for (; draws > 0; --draws) ++counts[memory.draw() / bin];
  return counts;
}

TEST(ReplayMemory, ASlidingWindowHoldsTheNewest) {
  Window<std::int64_t> window(10, 10);
  for (std::int64_t i = 0; i < 100; ++i)
    ASSERT_EQ(window.add(i, 0).value_or(-1), i < 10 ? -1 : i - 10);
  EXPECT_THAT(draw_from(window, 30), each_within(90, 100, 3));
}

TEST(ReplayMemory, AGrowingWindowFollowsItsFormulaAlsoWhenResumed) {
  for (const std::int64_t skipped : {0, 3000}) {
    Window<std::int64_t> window(10'000, 100, skipped);
    for (std::int64_t i = skipped; i < 5000; ++i) window.add(i, 0);
    ASSERT_EQ(window.size(), window_size(5000, 100));
    EXPECT_THAT(draw_from(window, window.size()), each_within(5000 - window.size(), 5000, 1));
  }
}

TEST(ReplayMemory, AReservoirKeepsAllAgesAlike) {
  Reservoir<std::int64_t> reservoir(2000, 1);
  for (std::int64_t i = 0; i < 50'000; ++i) reservoir.add(i, i);
  const Counts tenths = draw_from(reservoir, 2000, 5000);
  EXPECT_EQ(tenths.size(), 10U);
  EXPECT_THAT(tenths, each_within(0, 10, AllOf(Ge(155), Le(245))));
}

TEST(ReplayMemory, ABalancedOneKeepsARareAndAnOldGroup) {
  BalancedReservoir<std::int64_t> memory(1010, 1);
  for (const auto& [group, count] : {std::pair{0, 5000}, {1, 10}, {2, 50'000}}) {
    for (int i = 0; i < count; ++i) memory.add(100'000 * group + i, group);
  }
  EXPECT_THAT(draw_from(memory, 3000, 100'000), each_within(0, 3, 1000));
  const Counts kept = draw_from(memory, 3000);
  EXPECT_EQ(kept.size(), 1010U);
  EXPECT_NEAR(std::distance(kept.begin(), kept.lower_bound(100'000)), 500, 1);
  // Not just the newest of its group.
  EXPECT_LT(kept.lower_bound(200'000)->first, 205'000);
}

TEST(ReplayMemory, EverySampleIsHeldOrHandedBackWhateverTheGroups) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const int capacity = 1 + random.below(40);
    const int groups = 1 + random.below(80);
    BalancedReservoir<std::int64_t> memory(capacity, round);
    std::set<std::int64_t> held;
    for (std::int64_t i = 0; i < 300; ++i) {
      held.insert(i);
      if (const auto forgotten = memory.add(i, random.below(groups))) {
        ASSERT_EQ(held.erase(*forgotten), 1U);
      }
      ASSERT_EQ(memory.size(), std::min<std::int64_t>(i + 1, capacity));
    }
    const Counts drawn = draw_from(memory, capacity * capacity);
    ASSERT_TRUE(std::ranges::equal(drawn, held, {}, &Counts::value_type::first));
  }
}

TEST(Replay, AHandfulAtATimeSeesTheMemoryAsEvenlyAsLargeRounds) {
  Numbers memory(10);
  Counts seen;
  for (std::int64_t fresh = 10; fresh < 1010; ++fresh) {
    ReplayRound<std::int64_t> round({&fresh, 1}, memory, 1, fresh);
    ASSERT_EQ(round.steps_left(), 1);
    std::array<std::int64_t, 4> batch{};
    round.next_batch(batch);
    ASSERT_EQ(batch[0], fresh);
    for (const std::int64_t sample : std::span(batch).subspan(1)) ++seen[sample];
  }
  EXPECT_THAT(seen, each_within(0, 10, AllOf(Ge(240), Le(360))));
}

TEST(Replay, ThousandFreshRowsAtTenABatchTakeAHundredStepsWithAnyMemory) {
  for (const std::int64_t memory : {0, 1, 100, 100'000'000}) {
    const Replayed tally = replay(1000, memory);
    EXPECT_EQ(tally.steps, 100) << memory;
    EXPECT_EQ(tally.fresh.size(), 1000U) << memory;
    EXPECT_THAT(tally.fresh, each_within(memory, memory + 1000, 1));
    EXPECT_THAT(tally.rest, each_within(0, memory > 0 ? memory : 1000, testing::_));
  }
}

TEST(Replay, ARaggedLastStepIsFilledFromTheMemory) {
  Replayed tally = replay(23, 1000);
  EXPECT_EQ(tally.steps, 3);
  EXPECT_EQ(std::erase_if(tally.fresh, [](const auto& row) { return row.first < 1000; }), 7U);
  EXPECT_THAT(tally.fresh, each_within(1000, 1023, 1));
}

TEST(Replay, NoFreshRowsMeanNoSteps) { EXPECT_EQ(replay(0, 1000).steps, 0); }

TEST(Replay, ASmallMemoryIsCycledEvenly) {
  EXPECT_THAT(replay(1000, 100).rest, each_within(0, 100, 22));
}

TEST(Replay, ALargeMemoryIsSampledAllOver) {
  std::array<int, 10> tenths{};
  for (const auto& [row, count] : replay(1000, 100'000'000).rest) tenths[row / 10'000'000] += count;
  EXPECT_THAT(tenths, Each(testing::AllOf(testing::Gt(160), testing::Lt(280))));
}

TEST(Replay, TheSeedDecidesTheRows) {
  EXPECT_EQ(replay(50, 10'000, 1).rest, replay(50, 10'000, 1).rest);
  EXPECT_NE(replay(50, 10'000, 1).rest, replay(50, 10'000, 2).rest);
}

TEST(RowDeck, ReshufflesWhenItRunsOut) {
  RowDeck deck({0, 50}, 1);
  std::array<std::vector<std::int64_t>, 2> deals;
  for (auto& deal : deals)
    std::generate_n(std::back_inserter(deal), 50, [&] { return deck.draw(); });
  EXPECT_NE(deals[0], deals[1]);
  EXPECT_TRUE(std::ranges::is_permutation(deals[0], deals[1]));
}

TEST(WindowSize, TakesEverythingAtFirstAndThenGrowsEverMoreSlowly) {
  EXPECT_EQ(window_size(700, 10'000), 700);
  EXPECT_EQ(window_size(10'000, 10'000), 10'000);
  EXPECT_EQ(window_size(10'100, 10'000), 10'040);
  EXPECT_NEAR(window_size(1'000'000, 10'000), 126'632, 2);
}

}  // namespace
}  // namespace kiai::test
