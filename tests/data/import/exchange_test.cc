// Games from and to other programs' formats.
#include "data/import/exchange.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "data/games/chunk_folder.h"
#include "data/import/leela_games.h"
#include "data/replay/rows.h"
#include "data/sample_games.h"
#include "net/formats/byte_stream.h"
#include "support/server_records.h"
#include "support/shared_data.h"

namespace kiai::test {
namespace {

using namespace data;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

struct Delivery {
  std::vector<GameRecord> games;
  std::vector<std::string> causes;

  GameSink sink() {
    return {[this](GameRecord game) {
              Rows{.size = game.size}.append(game);
              games.push_back(std::move(game));
            },
            [this](std::string_view cause) { causes.emplace_back(cause); }};
  }
};

Delivery from_sgf(std::string_view text, const AssumedRules& assumed = {}) {
  Delivery delivery;
  read_sgf_games(text, assumed, delivery.sink());
  return delivery;
}

Delivery from_leela(std::string_view text) {
  Delivery delivery;
  read_leela_games(text, {}, delivery.sink());
  return delivery;
}

std::vector<go::Move> moves_of(const GameRecord& game) {
  std::vector<go::Move> moves;
  moves.reserve(game.turns.size());
  for (const GameRecord::Turn& turn : game.turns) moves.push_back(turn.move);
  return moves;
}

std::string inflate_file(const Path& file) {
  const std::string bytes = read_file(file, kMaxImportBytes);
  net::ByteStream packed(bytes);
  net::ByteStream plain(net::gzip_source(packed), kMaxImportBytes);
  std::string text;
  for (; !plain.peek().empty(); plain.skip(plain.peek().size())) text += plain.peek();
  return text;
}

// One position on 3x3, with the planes that are not empty given by number.
std::string leela_position(const std::map<int, std::string>& planes, std::string_view rest) {
  std::string text;
  for (int i = 0; i < 16; ++i) text += (planes.contains(i) ? planes.at(i) : "000") + '\n';
  return text += rest;
}

// Black plays A1 and White C3. White wins.
std::string leela_sample() {
  return leela_position({}, "0\n0.666667 0 0 0 0.333323 0 0 0 0 1e-05\n-1\n") +
         leela_position({{8, "800"}}, "1\n0 0 0 0 0 0 0 0 1 0\n1\n") +
         leela_position({{0, "800"}, {1, "800"}, {8, "001"}}, "0\n0 0.25 0 0 0 0 0 0 0 0.75\n-1\n");
}

TEST(LeelaGames, RecoverMovesWithRowsCountedFromTheBottom) {
  const GameRecord game = from_leela(leela_sample()).games.at(0);
  EXPECT_THAT(moves_of(game), ElementsAre(6, 2, go::kPass));
  EXPECT_EQ(game.black_lead, -1);
  EXPECT_EQ(game.row_count(), 3);
  EXPECT_FALSE(game.is_counted || game.has_values || game.has_last_move);
}

TEST(LeelaGames, ComeBackFromAChunkByteForByte) {
  const Chunk chunk = decode_chunk(encode_chunk({.games = from_leela(leela_sample()).games}));
  EXPECT_EQ(write_leela_game(chunk.games.at(0)), leela_sample());
}

TEST(LeelaGames, KeepAHandicap) {
  GameRecord game{.size = {3, 3}, .handicap = {0, 8}, .black_lead = 1};
  for (const go::Move move : {4, 1, 3}) game.add_turn(move, 1, 0, 0);
  const GameRecord read = from_leela(write_leela_game(game)).games.at(0);
  EXPECT_EQ(read.handicap, game.handicap);
  EXPECT_THAT(moves_of(read), ElementsAre(4, 1, go::kPass));
}

TEST(LeelaGames, SkipAFragmentAndReadOn) {
  const std::string fragment = leela_sample().substr(leela_sample().find("800\n800"));
  const Delivery delivery = from_leela(fragment + leela_sample() + leela_sample());
  EXPECT_THAT(delivery.games, SizeIs(2));
  EXPECT_THAT(delivery.causes, ElementsAre(HasSubstr("mid-game")));
}

TEST(LeelaGames, SkipAGameWhoseStonesDoNotFollowFromAMove) {
  const std::string text = leela_position({}, "0\n1 0 0 0 0 0 0 0 0 0\n1\n") +
                           leela_position({{8, "c00"}}, "1\n1 0 0 0 0 0 0 0 0 0\n-1\n");
  EXPECT_THAT(from_leela(text).causes, ElementsAre(HasSubstr("no legal move")));
}

TEST(LeelaGames, ANanPolicyMakesNoRow) {
  const std::string text = leela_position({}, "0\n-nan -nan 0 0 0 0 0 0 0 -nan\n1\n");
  EXPECT_EQ(from_leela(text).games.at(0).row_count(), 0);
}

TEST(LeelaGames, DamageIsNamedByItsLine) {
  EXPECT_THAT([] { from_leela(leela_position({}, "0\n0 1\n1\n")); },
              ThrowsMessage<Error>(HasSubstr("line 18")));
  EXPECT_THAT([] { from_leela(leela_position({}, "0\n")); },
              ThrowsMessage<Error>(HasSubstr("cut off")));
}

TEST(LeelaGames, CannotHoldADrawOrAnEvenBoard) {
  EXPECT_THAT([] { write_leela_game(sample_game(4)); }, ThrowsMessage<Error>(HasSubstr("draw")));
  EXPECT_THAT([] { write_leela_game({.size = {4, 4}}); }, ThrowsMessage<Error>(HasSubstr("odd")));
}

TEST(SgfGames, ACountedGameSurvivesARoundTrip) {
  const GameRecord game = sample_game();
  const GameRecord read = from_sgf(write_sgf_game(game)).games.at(0);
  EXPECT_EQ(moves_of(read), moves_of(game));
  EXPECT_EQ(read.rules, game.rules);
  EXPECT_EQ(read.black_lead, game.black_lead);
  EXPECT_TRUE(read.is_counted);
  EXPECT_EQ(read.row_count(), std::ssize(game.turns));
}

TEST(SgfGames, AScoreThatTheBoardDoesNotShowIsNotCounted) {
  const GameRecord game = from_sgf("(;SZ[5]KM[7]RE[W+2,5];B[cc];W[];B[])").games.at(0);
  EXPECT_EQ(game.black_lead, -2.5F);
  EXPECT_FALSE(game.is_counted);
}

TEST(SgfGames, ACycleIsNoDraw) {
  GameRecord game{.size = {5, 5}, .is_counted_by_rules = true};
  EXPECT_THAT(write_sgf_game(game), HasSubstr("RE[0]"));
  game.is_counted = false;
  EXPECT_THAT(write_sgf_game(game), HasSubstr("RE[Void]"));
  game.is_counted_by_rules = false;
  EXPECT_THAT(write_sgf_game(game), HasSubstr("RE[0]"));
}

TEST(SgfGames, TheHandicapBonusJoinsTheKomi) {
  for (const auto& [rules, komi] : {std::pair{"Chinese", 2.5F}, {"Japanese", 1.5F}, {"NZ", 0.5F}}) {
    const std::string text = "(;SZ[5]KM[0.5]RE[B+R]AB[bb][dd]RU[" + std::string(rules) + "];W[cc])";
    const GameRecord game = from_sgf(text).games.at(0);
    EXPECT_THAT(game.handicap, ElementsAre(6, 18));
    EXPECT_EQ(game.rules.komi, komi) << rules;
  }
}

TEST(SgfGames, EachUnusableGameHasItsCause) {
  const Delivery delivery = from_sgf(
      "(;KM[7];B[aa])(;KM[7]RE[Void];B[aa])(;KM[7]RE[W+Time];B[aa])(;RE[B+R];B[aa])"
      "(;KM[7]RE[B+R]AW[aa];B[bb])(;KM[7]RE[B+R])"
      "(;KM[7]RE[B+R];B[ab];W[];B[ba];W[aa])");
  EXPECT_THAT(delivery.causes,
              ElementsAre(HasSubstr("no result"), HasSubstr("no winner"), HasSubstr("on time"),
                          HasSubstr("--komi"), HasSubstr("sets up"), HasSubstr("no moves"),
                          HasSubstr("move 4 breaks")));
}

TEST(SgfGames, APassThatWasLeftOutIsPutBackWithoutARow) {
  const GameRecord game = from_sgf("(;KM[7]RE[B+R];B[aa];B[ba])").games.at(0);
  EXPECT_THAT(moves_of(game), ElementsAre(0, go::kPass, 1));
  EXPECT_EQ(game.row_count(), 2);
}

TEST(SgfGames, AMissingKomiCanBeGiven) {
  EXPECT_EQ(from_sgf("(;RE[B+R];B[aa])", {{.komi = 0}, true}).games.at(0).rules.komi, 0);
}

TEST(SgfGames, ACollectionIsSplitWhateverItsValuesHold) {
  const Delivery delivery = from_sgf(
      "Title (draft)\n(;SZ[5]KM[7]RE[B+R]C[\\])(;];B[aa](;W[bb])(;W[cc]))\n"
      "(;CA[Shift_JIS]SZ[5]KM[7]RE[B+R];B[ba]C[\x83\x5C])\n"
      "(;SZ[5]KM[7]RE[B+R];B[ca]\n"  // No closing bracket.
      "(;SZ[5]KM[7]RE[B+R];B[da])\n");
  EXPECT_THAT(delivery.causes, IsEmpty());
  ASSERT_THAT(delivery.games, SizeIs(4));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(delivery.games[i].turns.at(0).move, i);
}

TEST(Exchange, SearchesFoldersCountsWhatItSkipsAndReplacesNothing) {
  const ScratchDirectory scratch;
  const std::vector<Path> sources{scratch.path() / "in"};
  const Path out = scratch.path() / "out";
  make_directory(sources[0] / "deep");
  write_file_atomically(sources[0] / "deep/a.SGF", "(;KM[7]RE[B+R];B[aa])(;KM[7];B[aa])");
  write_file_atomically(sources[0] / "b.gz", leela_sample() + leela_sample() + "junk\n");
  const ExchangeTotals totals = import_games(sources, out, {});
  EXPECT_EQ(totals.games, 2);
  EXPECT_EQ(totals.positions, 4);
  EXPECT_EQ(totals.skipped_games, 1);
  EXPECT_EQ(totals.damaged_files, 1);

  write_file_atomically(out / "games-000002.zst", "mine");
  write_file_atomically(sources[0] / "c.sgf", "(;KM[7]RE[B+R];B[bb])");
  import_games(sources, out, {});
  EXPECT_EQ(read_file(out / "games-000002.zst", 4), "mine");
  const ExchangeTotals exported = export_games(out, scratch.path() / "sgf", GameFormat::kSgf);
  EXPECT_EQ(exported.games, 3);
  EXPECT_EQ(exported.damaged_files, 1);
}

TEST(Exchange, AGameIsStoredOnceInOneImportOrSeveral) {
  const ScratchDirectory scratch;
  const std::vector<Path> sources{scratch.path() / "a.sgf", scratch.path() / "b.txt"};
  const Path out = scratch.path() / "out";
  write_file_atomically(sources[0],
                        "(;KM[7]RE[B+R];B[aa])(;KM[7]RE[B+R]PB[ann];B[aa])(;KM[7]RE[W+R];B[aa])");
  write_file_atomically(sources[1], leela_sample());
  const auto new_and_repeated = [&] {
    const ExchangeTotals totals = import_games(sources, out, {});
    return std::array{totals.games, totals.repeated_games};
  };
  EXPECT_THAT(new_and_repeated(), ElementsAre(3, 1));
  EXPECT_THAT(new_and_repeated(), ElementsAre(0, 4));
  EXPECT_THAT(list_chunk_files(out), SizeIs(1));
}

TEST(SgfGames, AKomiThatOnlyStandsInIsNone) {
  EXPECT_THAT(from_sgf("(;AP[foxwq]KM[0]RE[B+R];B[aa])").causes, ElementsAre(HasSubstr("--komi")));
}

TEST(Exchange, KnowsGamesByContentAndLeavesOutReviews) {
  const ScratchDirectory scratch;
  const std::vector<Path> sources{scratch.path()};
  for (const char* name : {"a.mgt", "a.kiai.sgf"}) {
    write_file_atomically(sources[0] / name, "(;KM[7]RE[B+R];B[aa])");
  }
  write_file_atomically(sources[0] / "b.ugf", test::ugf_file());
  write_file_atomically(sources[0] / "c.txt", leela_sample());
  const ExchangeTotals totals = import_games(sources, scratch.path() / "out", {});
  EXPECT_EQ(totals.games, 3);
  EXPECT_EQ(totals.skipped_games + totals.damaged_files, 0);
}

TEST(Exchange, ExportsARunDirectory) {
  const ScratchDirectory run;
  make_directory(run.path() / "chunks");
  write_file_atomically(run.path() / "chunks/0.zst", encode_chunk(sample_chunk()));
  EXPECT_EQ(export_games(run.path(), run.path() / "out", GameFormat::kLeela).skipped_games, 1);
  const Delivery delivery = from_leela(inflate_file(run.path() / "out/games-000001.gz"));
  EXPECT_EQ(moves_of(delivery.games.at(0)), moves_of(sample_game()));
}

TEST(Exchange, PassesOverPurgedGamesWithoutAWord) {
  const ScratchDirectory folder;
  Chunk chunk = sample_chunk();
  chunk.games = {{.size = sample_game().size}, sample_game()};
  write_file_atomically(folder.path() / "0.zst", encode_chunk(chunk));
  const ExchangeTotals totals =
      export_games(folder.path(), folder.path() / "out", GameFormat::kSgf);
  EXPECT_EQ(totals.games, 1);
  EXPECT_EQ(totals.skipped_games, 0);
}

TEST(Exchange, RealLeelaZeroDataComesBackWithoutLoss) {
  KIAI_SKIP_WITHOUT_SHARED("nets/lz-train-9x9.gz");
  const ScratchDirectory scratch;
  const std::vector<Path> sources{shared_path("nets/lz-train-9x9.gz")};
  EXPECT_EQ(import_games(sources, scratch.path(), {}).games, 10);
  export_games(scratch.path(), scratch.path(), GameFormat::kLeela);
  EXPECT_TRUE(inflate_file(scratch.path() / "games-000001.gz") == inflate_file(sources[0]));
}

// What tests/samples/chunk-v2.zst holds, so it must not change.
Chunk version_2_chunk() {
  Chunk chunk = sample_chunk();
  chunk.games[0].turns[0].rows = 3;
  chunk.games.push_back(from_leela(leela_sample()).games.at(0));
  chunk.games.push_back(from_sgf("(;SZ[5]KM[0.5]RE[B+R]AB[bb][dd];W[cc])").games.at(0));
  return chunk;
}

TEST(Chunk, Version2StillOpens) {
  const Path file = Path(KIAI_SOURCE_DIR) / "tests/samples/chunk-v2.zst";
  EXPECT_EQ(decode_chunk(read_file(file, kMaxChunkBytes)), version_2_chunk());
}

}  // namespace
}  // namespace kiai::test
