// Records, chunks and the rows made from them.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "base/io/files.h"
#include "data/compression.h"
#include "data/replay/rows.h"
#include "data/sample_games.h"
#include "net/inputs/katago_codec.h"
#include "net/inputs/native_codec.h"
#include "support/rows.h"

namespace kiai::test {
namespace {

using namespace data;

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

GameRecord round_trip(const GameRecord& game) {
  std::string bytes;
  append_record(bytes, game);
  ByteReader reader(bytes);
  return read_record(reader);
}

TEST(GameRecord, SurvivesARoundTrip) { EXPECT_EQ(round_trip(sample_game()), sample_game()); }

TEST(GameRecord, DropsNegligibleProbabilitiesButNotAUniformPolicy) {
  GameRecord game;
  game.add_turn(0, 1, 0, 0);
  game.add_policy_entry(1, 1e-4F);
  EXPECT_EQ(game.row_count(), 0);
  game.add_policy_entry(2, 1.0F / 362);
  EXPECT_EQ(game.row_count(), 1);
}

TEST(GameRecord, RefusesPointsOffItsBoard) {
  GameRecord game = sample_game();
  game.turns[0].move = 9;
  EXPECT_THROW(round_trip(game), Error);
  game = sample_game();
  game.policies[0].move = 9;
  EXPECT_THROW(round_trip(game), Error);
}

TEST(GameRecord, RefusesAResultThatIsNoNumber) {
  GameRecord game = sample_game();
  game.black_lead = std::nanf("");
  EXPECT_THROW(round_trip(game), Error);
}

TEST(GameRecord, RefusesRulesThatItCannotHold) {
  GameRecord game = sample_game();
  game.rules.scoring = go::Scoring::kTerritory;
  std::string bytes;
  EXPECT_THROW(append_record(bytes, game), Error);
}

TEST(Chunk, SurvivesARoundTrip) {
  Chunk chunk = sample_chunk();
  chunk.first_game = 5'000'000'000;
  chunk.first_row = 300'000'000'000;
  EXPECT_EQ(decode_chunk(encode_chunk(chunk)), chunk);
}

TEST(Chunk, AnyTruncationIsAnError) {
  const std::string bytes = encode_chunk(sample_chunk());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decode_chunk(bytes.substr(0, size)), Error) << size;
  }
}

TEST(Chunk, AnyFlippedByteIsAnError) {
  const std::string bytes = encode_chunk(sample_chunk());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(~damaged[at]);
    EXPECT_THROW(decode_chunk(damaged), Error) << at;
  }
}

TEST(Chunk, RefusesOtherVersions) {
  std::string plain = decompress(encode_chunk(sample_chunk()), kMaxChunkBytes);
  plain[8] = GameRecord::kVersion + 1;
  EXPECT_THAT([&] { decode_chunk(compress(plain)); }, ThrowsMessage<Error>(HasSubstr("upgrade")));
  plain[8] = 1;
  EXPECT_THAT([&] { decode_chunk(compress(plain)); }, ThrowsMessage<Error>(HasSubstr("version 1")));
}

// The rows of the sample game are its turns 0, 1, 3, 4, 5 and 6.
Rows rows_of(const GameRecord& game) {
  Rows rows{.size = game.size};
  rows.append(game);
  return rows;
}

std::vector<int> grid(Rows rows, int row, const char* target) {
  const std::span<std::uint8_t> bytes = target_grid(rows, row, target);
  return {bytes.begin(), bytes.end()};
}

float score(Rows rows, int row) { return target_scalars(rows, row, "score")[0]; }

float is_known(Rows rows, int row, const char* target) {
  return rows.scalars_of(row)[rows.layout.target(target).known_scalar];
}

// Win, loss and draw: the main ones, or those of the shortest horizon.
std::vector<float> value_target(Rows rows, int row, bool is_short) {
  const std::span<float> shares = target_scalars(rows, row, is_short ? "short-value" : "value");
  return {shares.begin(), shares.begin() + 3};
}

auto is_near(const std::vector<float>& values) {
  return testing::Pointwise(testing::FloatNear(1e-3F), values);
}

TEST(Rows, AppendAfterEarlierGames) {
  Rows rows = rows_of(sample_game(4));
  rows.append(sample_game());
  EXPECT_EQ(rows.count(), 2 * kSampleRows);
  const Rows alone = rows_of(sample_game());
  EXPECT_TRUE(std::equal(alone.grids.rbegin(), alone.grids.rend(), rows.grids.rbegin()));
  EXPECT_TRUE(std::equal(alone.scalars.rbegin(), alone.scalars.rend(), rows.scalars.rbegin()));
}

TEST(Rows, InputsAreThoseOfThePositionBeforeTheMove) {
  go::Position position({3, 3}, sample_game().rules);
  for (const go::Move move : {1, 2, 4}) position.play(move);
  go::MoveBuffer buffer;
  std::array<std::uint32_t, 9> points{};
  std::array<float, net::native::kGlobals> globals{};
  net::native::encode(position, position.legal_moves(buffer), 0, {points, globals});

  const Rows rows = rows_of(sample_game());
  for (int point = 0; point < 9; ++point) EXPECT_EQ(input_word(rows, 2, point), points[point]);
  for (int i = 0; i < net::native::kGlobals; ++i) {
    EXPECT_EQ(rows.scalars[2 * rows.layout.scalars + i], globals[i]);
  }
}

TEST(RowLayout, FollowsTheNetsInputsAndSharesWhatTwoTargetsWrite) {
  const RowLayout own(net::native::codec());
  EXPECT_EQ(own.target("policy").grid, 2);
  EXPECT_EQ(own.target("soft-policy").grid, 2);
  EXPECT_EQ(own.target("value").first_scalar, net::native::kGlobals);

  const std::shared_ptr<const net::Codec> wide = net::katago_codec({});
  Rows rows{{3, 3}, {wide, {}, targets_for(*own.codec)}};
  rows.append(sample_game());
  EXPECT_EQ(rows.layout.target("policy").grid, 4);
  EXPECT_EQ(rows.layout.target("value").first_scalar, wide->traits().globals);
  EXPECT_EQ(grid(rows, 2, "policy"), grid(rows_of(sample_game()), 2, "policy"));
}

TEST(Targets, ThePlayedHeadsComeFirstAndLieWhereTheCodecReads) {
  const std::span<const Target> targets = targets_for(*net::native::codec());
  EXPECT_TRUE(std::ranges::is_sorted(targets, {}, &Target::head));
  std::map<std::string_view, net::OutputChannels> firsts;
  net::OutputChannels next;
  for (const Target& target : targets) {
    if (target.head != Head::kPlayed) continue;
    firsts[target.name] = next;
    next = {next.spatial + target.outputs().spatial, next.vector + target.outputs().vector};
  }
  using namespace net::native;
  EXPECT_EQ(firsts.at("policy"), (net::OutputChannels{kPolicyLogit, kPassLogit}));
  EXPECT_EQ(firsts.at("value").vector, kWinLogit);
  EXPECT_EQ(firsts.at("ownership").spatial, kOwnershipLogit);
  EXPECT_EQ(firsts.at("score").vector, kScore);
  EXPECT_EQ(next, (net::OutputChannels{kSpatialOutputs, kVectorOutputs}));
}

TEST(Targets, AWriterCanReadThePosition) {
  Rows rows{{3, 3}, layout_with_fullness()};
  rows.append(sample_game());
  for (const auto& [row, stones] : {std::pair{0, 0}, {1, 1}, {2, 3}, {5, 5}}) {
    EXPECT_NEAR(target_scalars(rows, row, "fullness")[0], stones / 9.0, 1e-6);
  }
}

TEST(Rows, PolicyLiesOnTheSearchedMovesWithThePassLast) {
  const Rows rows = rows_of(sample_game());
  EXPECT_THAT(grid(rows, 2, "policy"), ElementsAre(153, 0, 0, 0, 0, 204, 0, 0, 0, 0));
  EXPECT_THAT(grid(rows, 4, "policy"), ElementsAre(153, 0, 0, 0, 0, 0, 0, 0, 0, 204));
}

TEST(Rows, NextPolicyIsTheReplyIfThatWasRecorded) {
  const Rows rows = rows_of(sample_game());
  EXPECT_EQ(grid(rows, 0, "next-policy"), grid(rows, 1, "policy"));
  EXPECT_THAT(grid(rows, 1, "next-policy"), Each(0));
  EXPECT_THAT(grid(rows, kSampleRows - 1, "next-policy"), Each(0));
}

TEST(Rows, ScoreAndOwnershipAreTheMovers) {
  const Rows rows = rows_of(sample_game());
  EXPECT_EQ(score(rows, 0), 3.5F);
  EXPECT_THAT(grid(rows, 0, "ownership"), ElementsAre(64, 64, 0, 64, 64, 0, 64, 64, 32, 0));
  for (const int white_row : {1, 2}) {
    EXPECT_EQ(score(rows, white_row), -3.5F);
    EXPECT_THAT(grid(rows, white_row, "ownership"), ElementsAre(0, 0, 64, 0, 0, 64, 0, 0, 32, 0));
  }
}

// Black's return is 0.5 + 0.5 lambda^n with n turns to go, and a quarter of the target is the
// result.
TEST(Rows, ValuesBlendTheSearchWithTheResultForTheMover) {
  const Rows rows = rows_of(sample_game());
  EXPECT_THAT(value_target(rows, 5, false), is_near({0.985F, 0.015F, 0}));
  EXPECT_THAT(value_target(rows, 4, false), is_near({0.0282F, 0.9718F, 0}));
  EXPECT_THAT(value_target(rows, 0, true), is_near({0.75F, 0.25F, 0}));
}

TEST(Rows, ADrawnGameHasADrawTarget) {
  const Rows rows = rows_of(sample_game(4));
  EXPECT_THAT(value_target(rows, 5, false), is_near({0.03F, 0, 0.97F}));
  EXPECT_THAT(value_target(rows, 1, true), is_near({0, 0.5F, 0.5F}));
}

TEST(Rows, AHandicapGameStartsWithWhite) {
  GameRecord game{.size = {3, 3}, .handicap = {0, 8}, .black_lead = 3};
  game.add_turn(4, 1, -1, 0);
  game.add_policy_entry(4, 1);
  const Rows rows = rows_of(round_trip(game));
  EXPECT_NE(input_word(rows, 0, 8) & 1 << net::native::kEnemyStone, 0U);
  EXPECT_THAT(value_target(rows, 0, false), ElementsAre(0, 1, 0));
  EXPECT_EQ(score(rows, 0), -3);
}

TEST(Rows, AGameWithoutCountOrValuesTeachesOnlyItsResult) {
  GameRecord game = sample_game();
  EXPECT_EQ(is_known(rows_of(game), 0, "score"), 1);
  game.is_counted = game.has_values = false;
  game.turns[0].rows = 3;
  const Rows rows = rows_of(round_trip(game));
  EXPECT_EQ(rows.count(), kSampleRows + 2);
  EXPECT_EQ(grid(rows, 2, "policy"), grid(rows, 0, "policy"));
  EXPECT_EQ(is_known(rows, 0, "score"), 0);
  EXPECT_THAT(value_target(rows, 0, true), ElementsAre(1, 0, 0));
}

TEST(Rows, RefuseAnIllegalMove) {
  GameRecord game = sample_game();
  game.turns[1].move = game.turns[0].move;
  EXPECT_THROW(rows_of(game), Error);
}

TEST(Rows, RefuseAnotherBoard) {
  EXPECT_THROW((Rows{.size = {4, 3}}.append(sample_game())), Error);
}

}  // namespace
}  // namespace kiai::test
