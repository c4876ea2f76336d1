// Bytes, numbers, text and random streams.
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "base/arena.h"
#include "base/io/bytes.h"
#include "base/io/sha256.h"
#include "base/numeric.h"
#include "base/random.h"
#include "base/text/text.h"

namespace kiai::test {
namespace {

constexpr Half kHalfInfinity = 0x7c00;
constexpr int kDraws = 100000;

template <class Draw>
double mean_of(Draw draw) {
  double sum = 0;
  for (int i = 0; i < kDraws; ++i) sum += draw();
  return sum / kDraws;
}

TEST(ByteReader, ReadsWhatWasAppendedAndNoMore) {
  std::string bytes;
  append_bytes(bytes, std::uint16_t{0x0201});
  EXPECT_EQ(bytes, "\x01\x02");
  ByteReader reader(bytes);
  EXPECT_THROW(reader.read<std::uint32_t>(), Error);
  EXPECT_EQ(reader.read<std::uint16_t>(), 0x0201);
}

TEST(Arena, KeepsItsValuesWhileItGrowsAndMoves) {
  constexpr std::uint64_t kCount = 1'100'000;  // Past two doublings of mapped memory.
  Arena<std::uint64_t> first;
  for (std::uint64_t i = 0; i < kCount; i += 2) first.append(std::array{i, i + 1});
  Arena<std::uint64_t> second = std::move(first);
  second.push_back(second[7]);
  ASSERT_EQ(second.size(), kCount + 1);
  for (std::uint64_t i = 0; i < kCount; i += 101) ASSERT_EQ(second[i], i);
  EXPECT_EQ(second[kCount], 7);
}

TEST(Sha256, MatchesTheStandardsExample) {
  EXPECT_EQ(to_hex(sha256("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Half, HasTheStandardLayout) {
  EXPECT_EQ(from_half(0x3c00), 1);
  EXPECT_EQ(from_half(0xfbff), -65504);
  EXPECT_EQ(from_half(0x0001), 0x1p-24F);
  EXPECT_EQ(from_half(kHalfInfinity), INFINITY);
}

TEST(Half, EveryValueSurvivesARoundTrip) {
  for (int bits = 0; bits <= 0xffff; ++bits) {
    const float value = from_half(static_cast<Half>(bits));
    ASSERT_EQ(std::isnan(value), (bits & 0x7fff) > kHalfInfinity) << bits;
    ASSERT_EQ(to_half(value), std::isnan(value) ? 0x7e00 : bits);
  }
}

TEST(Half, RoundsToNearestWithTiesToEven) {
  for (Half low = 0; low + 1 < kHalfInfinity; ++low) {
    const float tie = (from_half(low) + from_half(low + 1)) / 2;
    ASSERT_EQ(to_half(std::nextafter(tie, 0.0F)), low);
    ASSERT_EQ(to_half(tie), low + low % 2);
    ASSERT_EQ(to_half(std::nextafter(tie, INFINITY)), low + 1);
  }
}

TEST(Half, OverflowsToInfinity) {
  EXPECT_EQ(to_half(65519), kHalfInfinity - 1);
  EXPECT_EQ(to_half(65520), kHalfInfinity);
}

TEST(Text, SplitsAtAnyWhiteSpace) {
  EXPECT_EQ(split_words(" play\tb  D4\r\n"), (std::vector<std::string_view>{"play", "b", "D4"}));
  EXPECT_TRUE(split_words(" \t").empty());
}

TEST(Text, ParsesOnlyCompleteFiniteNumbers) {
  EXPECT_EQ(parse_number<float>("+7.5"), 7.5F);
  for (const char* text : {"", "7,5", "7 ", "+-1", "nan", "inf", "1e99"}) {
    EXPECT_EQ(parse_number<float>(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_number<int>("2147483648"), std::nullopt);
}

TEST(Text, ParsesListsOfCounts) {
  EXPECT_EQ(parse_counts("1, 0,24"), (std::vector{1, 0, 24}));
  for (const char* text : {"", ",", "1,-2", "1,x", "1.5"}) EXPECT_FALSE(parse_counts(text)) << text;
}

TEST(Text, CountsChangeUnitBeforeRoundingUpToAThousand) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(12345), "12.3k");
  EXPECT_EQ(format_count(999999), "1M");
}

TEST(Text, DurationsShowHoursOnlyWhenNeeded) {
  EXPECT_EQ(format_duration(247), "4:07");
  EXPECT_EQ(format_duration(3599.6), "1:00:00");
}

TEST(Text, QuotesOnlyWordsThatAShellWouldChange) {
  EXPECT_EQ(shell_quote("runs/a-1.toml"), "runs/a-1.toml");
  EXPECT_EQ(shell_quote("it's $5"), R"('it'\''s $5')");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("it's \x1b[2J"), R"($'it\'s \x1b[2J')");
}

TEST(Random, IsSplitMix64SoThatStoredSeedsKeepTheirMeaning) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4);
}

TEST(Random, NearbySeedsAndStreamsDoNotCollide) {
  std::map<std::uint64_t, int> uses;
  for (int i = 0; i < 10000; ++i) ++uses[derive_seed(i / 100, i % 100)];
  EXPECT_EQ(uses.size(), 10000U);
}

TEST(Random, DistributionsHaveTheirMoments) {
  Random random(1);
  EXPECT_NEAR(mean_of([&] { return random.below(10); }), 4.5, 0.04);
  EXPECT_NEAR(mean_of([&] { return random.uniform(); }), 0.5, 0.005);
  EXPECT_NEAR(mean_of([&] { return random.gumbel(); }), std::numbers::egamma, 0.02);
  EXPECT_NEAR(mean_of([&] { return random.normal(); }), 0, 0.02);
  EXPECT_NEAR(mean_of([&] { return std::pow(random.normal(), 2); }), 1, 0.02);
}

TEST(Random, WeightedDrawsFollowTheWeightsAndSkipZeros) {
  Random random(1);
  std::array<int, 5> counts{};
  for (int i = 0; i < kDraws; ++i) ++counts[random.weighted(std::array<float, 5>{0, 1, 0, 3, 0})];
  EXPECT_EQ(counts[1] + counts[3], kDraws);
  EXPECT_NEAR(counts[1], 0.25 * kDraws, 600);
}

TEST(Random, ShufflesIntoEveryOrderEqually) {
  Random random(1);
  std::map<std::array<int, 3>, int> counts;
  for (int i = 0; i < 6000; ++i) {
    std::array order{1, 2, 3};
    random.shuffle<int>(order);
    ++counts[order];
  }
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 100);
}

}  // namespace
}  // namespace kiai::test
