#include "selfplay/selfplay.h"

#include <gmock/gmock.h>

#include <map>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/options/config_file.h"
#include "data/replay/rows.h"
#include "go/counting/scoring.h"
#include "go/tactics/life.h"
#include "net/formats/net_file.h"
#include "net/inputs/katago_inputs.h"
#include "net/inputs/native_codec.h"
#include "selfplay/recorder.h"
#include "support/fake_backend.h"
#include "support/foreign_nets.h"
#include "support/hashed_answers.h"

namespace kiai::test {
namespace {

using namespace selfplay;

using testing::HasSubstr;
using testing::ThrowsMessage;

void believes_in_komi(net::NetInput input, std::span<float> row) {
  answer_by_hash(input, row);
  const auto verdict =
      input.globals[net::native::kKomi] > 0 ? net::native::kWinLogit : net::native::kLossLogit;
  row[net::native::kSpatialOutputs * input.points.size() + verdict] = 20;
}

std::vector<go::Move> first_moves(const data::GameRecord& game, std::size_t count) {
  std::vector<go::Move> moves(std::min(count, game.turns.size()));
  for (std::size_t i = 0; i < moves.size(); ++i) moves[i] = game.turns[i].move;
  return moves;
}

// Those that came with the game's start.
std::vector<go::Move> given_moves(const data::GameRecord& game) {
  return first_moves(game, std::ranges::count(game.turns, 0, &data::GameRecord::Turn::visits));
}

go::Position final_position(const data::GameRecord& game) {
  go::Position position = game.start();
  for (const data::GameRecord::Turn& turn : game.turns) position.play(turn.move);
  return position;
}

class SelfPlayTest : public testing::Test {
 protected:
  // `between_batches` is told how many there have been.
  std::vector<data::GameRecord> play(backend::Backend& on, int count, std::uint64_t seed,
                                     int capacity = 8,
                                     const std::function<void(int)>& between_batches = {}) {
    const auto batch = on.make_batch({params.size, player.net->io(), capacity});
    ResignThreshold threshold(params.resign);
    SelfPlayGame game(params, {params.size, &threshold}, seed);
    std::vector<data::GameRecord> finished;
    for (int batches = 1; std::ssize(finished) < count; ++batches) {
      batch->clear();
      game.advance(*batch, player, finished);
      batch->submit(player.net);
      batch->wait();
      if (between_batches) between_batches(batches);
    }
    return finished;
  }

  void set(const Settings& settings) {
    Options options;
    params.declare(options);
    options.set(settings);
  }

  std::vector<data::GameRecord> play_on_a_thread(backend::Backend& on, int count) const {
    Channel<data::GameRecord> channel(1);
    const SelfPlay selfplay(on, params, {.games_per_batch = 2}, player, 1, channel);
    std::vector<data::GameRecord> games;
    while (std::ssize(games) < count) {
      selfplay.check();
      if (auto game = channel.pop_within(Seconds(0.1))) games.push_back(std::move(*game));
    }
    return games;
  }

  FakeBackend backend{answer_by_hash};
  SelfPlayParams params{.size = {5, 4}};
  SelfPlayer player{fake_net(), Digest{1}, 8};
  SelfPlayLayout layout{.threads = 3, .batches = 2, .games_per_batch = 4, .batch = 9};
};

TEST_F(SelfPlayTest, MovesAndPolicyTargetsAreLegal) {
  for (const data::GameRecord& game : play(backend, 20, 1)) {
    go::Position position(game.size, game.rules);
    auto entry = game.policies.begin();
    for (const data::GameRecord::Turn& turn : game.turns) {
      double total = 0;
      for (int i = 0; i < turn.policy_size; ++i, ++entry) {
        ASSERT_TRUE(position.is_legal(entry->move));
        total += std::pow(entry->root_probability / 255.0, 2);
      }
      ASSERT_NEAR(total, turn.policy_size > 0 ? 1 : 0, 0.03);
      ASSERT_FALSE(position.is_over());
      ASSERT_TRUE(position.is_legal(turn.move));
      position.play(turn.move);
    }
  }
}

TEST_F(SelfPlayTest, GamesAreFinishedAndScoredWithTheirOwnKomi) {
  std::set<float> komis;
  for (const data::GameRecord& game : play(backend, 20, 1)) {
    const go::Position end = final_position(game);
    EXPECT_TRUE(end.is_over() || go::is_settled(end.board(), go::pass_alive_area(end)) ||
                end.move_count() == 2 * game.size.area());
    float lead = -game.rules.komi;
    for (const go::Color owner : go::final_ownership(end))
      lead += static_cast<float>(go::sign_of(owner));
    EXPECT_EQ(game.black_lead, lead);
    komis.insert(game.rules.komi);
  }
  EXPECT_GT(komis.size(), 3U);
}

TEST_F(SelfPlayTest, TheSearchBeforeTheLastPassExpectsTheMoversFinalScore) {
  params.keeps_scores = true;
  params.start.fork_share = 0.5;
  int agreements = 0;
  int passed_games = 0;
  for (const data::GameRecord& game : play(backend, 40, 1)) {
    ASSERT_EQ(game.scores.size(), game.turns.size());
    const go::Position end = final_position(game);
    if (!end.is_over() || game.turns.back().visits < 2) continue;
    const auto mover = static_cast<float>(-go::sign_of(end.to_move()));
    const float expected = static_cast<float>(game.scores.back()) / data::GameRecord::kScoreScale;
    agreements += static_cast<int>(std::fabs(mover * expected - go::black_lead(end)) < 1);
    ++passed_games;
  }
  EXPECT_GT(passed_games, 10);
  EXPECT_GT(agreements, passed_games * 3 / 4);
}

TEST_F(SelfPlayTest, TheSeedAloneDecidesTheGamesWhateverTheBatchSize) {
  EXPECT_EQ(play(backend, 3, 1, 1), play(backend, 3, 1, 64));
  EXPECT_NE(play(backend, 1, 1)[0].turns, play(backend, 1, 2)[0].turns);
}

TEST_F(SelfPlayTest, OpeningMovesAreNeitherSearchedNorTrainedOn) {
  params.start.opening_share = 0.3F;
  int opening_turns = 0;
  for (const data::GameRecord& game : play(backend, 10, 1)) {
    for (const data::GameRecord::Turn& turn : game.turns) {
      EXPECT_EQ(turn.visits, turn.policy_size == 0 ? 1 : 9);
      opening_turns += turn.visits == 1 ? 1 : 0;
    }
  }
  EXPECT_GT(opening_turns, 20);
}

TEST_F(SelfPlayTest, ADecidedGameGoesOnWithLessSearchAndFewerRows) {
  FakeBackend sure_of_white(believes_in_komi);
  params.size = {7, 7};
  params.start = {.komi = {.spread = 0}, .opening_share = 0};
  params.effort.decided_simulations = 2;
  const data::GameRecord game = play(sure_of_white, 1, 1)[0];
  EXPECT_EQ(game.turns.at(4).visits, 9);
  EXPECT_EQ(game.turns.at(5).visits, 3);
  EXPECT_LT(game.turns[4].value, -32000);
  EXPECT_GT(game.turns[5].value, 32000);
  EXPECT_LT(game.row_count(), std::ssize(game.turns) / 2);
}

TEST_F(SelfPlayTest, OnlyFullSearchesMakeRows) {
  set({{"full-search-share", "0.25"}, {"opening-share", "0"}, {"decided-win-rate", "0"}});
  double turns = 0;
  double rows = 0;
  for (const data::GameRecord& game : play(backend, 30, 1)) {
    for (const data::GameRecord::Turn& turn : game.turns)
      ASSERT_EQ(turn.visits, turn.rows > 0 ? 9 : 3);
    turns += std::ssize(game.turns);
    rows += game.row_count();
  }
  EXPECT_NEAR(rows / turns, 0.25, 0.05);
}

TEST_F(SelfPlayTest, WithoutTreeReuseAPuctRootEvaluatesMore) {
  const auto evaluations_a_turn = [&](const std::string& reuse) {
    set({{"root", "puct"}, {"tree-reuse", reuse}, {"opening-share", "0"}});
    const int before = backend.evaluations();
    const auto turns = static_cast<double>(play(backend, 1, 1)[0].turns.size());
    return (backend.evaluations() - before) / turns;
  };
  EXPECT_GT(evaluations_a_turn("never"), evaluations_a_turn("always") + 1);
}

TEST_F(SelfPlayTest, WithoutPassAliveOnlyPassesOrTheMoveLimitEndAGame) {
  const auto is_cut_short = [](const data::GameRecord& game) {
    return !final_position(game).is_over() && std::ssize(game.turns) < 2 * game.size.area();
  };
  EXPECT_TRUE(std::ranges::any_of(play(backend, 20, 1), is_cut_short));
  set({{"pass-alive", "false"}});
  for (const data::GameRecord& game : play(backend, 20, 1)) {
    EXPECT_FALSE(is_cut_short(game));
    EXPECT_EQ(game.black_lead, go::black_lead(final_position(game)));
  }
}

TEST_F(SelfPlayTest, AResignedGameHasAWinnerButNoCount) {
  FakeBackend sure_of_white(believes_in_komi);
  set({{"resign-below", "0.1"}, {"false-resign-share", "1"}, {"no-resign-share", "0"}});
  set({{"komi-spread", "0"}, {"opening-share", "0"}});
  const data::GameRecord game = play(sure_of_white, 1, 1)[0];
  EXPECT_FALSE(game.is_counted);
  EXPECT_LT(game.black_lead, 0);
  EXPECT_EQ(game.turns.size(), 7U) << "Black's first turn after a quarter of the board";
}

TEST_F(SelfPlayTest, GamesThatArePlayedOutReportFalseResignations) {
  FakeBackend sure_of_white(believes_in_komi);
  set({{"resign-below", "0.1"}, {"false-resign-share", "1"}, {"no-resign-share", "1"}});
  set({{"komi", "0.5"}, {"komi-spread", "0"}});
  Channel<data::GameRecord> games(1);
  const SelfPlay selfplay(sure_of_white, params, layout, player, 1, games);
  for (int i = 0; i < 40; ++i) ASSERT_TRUE(games.pop()->is_counted);
  const ResignSummary summary = selfplay.resignations();
  EXPECT_FLOAT_EQ(summary.threshold, 0.1F);
  EXPECT_GE(summary.games_checked, 40);
  EXPECT_GT(summary.false_share, 0.1) << "Black wins many of these games";
}

TEST_F(SelfPlayTest, AForkFollowsTheGameBeforeUpToItsOwnMove) {
  set({{"fork-share", "0.9"}, {"fork-depth", "0.3"}});
  const std::vector<data::GameRecord> games = play(backend, 12, 1);
  std::size_t shared_moves = 0;
  for (std::size_t i = 1; i < games.size(); ++i) {
    std::vector<go::Move> given = given_moves(games[i]);
    if (given.empty()) continue;
    given.pop_back();
    EXPECT_EQ(given, first_moves(games[i - 1], given.size()));
    shared_moves += given.size();
  }
  EXPECT_GT(shared_moves, 20U);
}

TEST_F(SelfPlayTest, ARunDealsItsOwnBookAndThenRebuildsIt) {
  set({{"book", "self"}, {"book-openings", "4"}, {"book-uses", "3"}, {"book-margin", "0.5"}});
  std::set<std::vector<go::Move>> all;
  for (const data::GameRecord& game : play_on_a_thread(backend, 30)) {
    const std::vector<go::Move> opening = given_moves(game);
    ASSERT_GE(opening.size(), 2U);
    ASSERT_EQ(game.turns.at(opening.size()).visits, 9) << "no move comes from the raw policy";
    all.insert(opening);
  }
  EXPECT_GT(all.size(), 4U);
  EXPECT_LE(all.size(), 12U);
}

TEST_F(SelfPlayTest, AFolderGivesEachSizeItsOwnOpenings) {
  const ScratchDirectory folder;
  write_file_atomically(folder.path() / "a.sgf", "(;SZ[5:4];B[ba];W[ab];B[cc])");
  set({{"book", folder.path().string()}, {"other-sizes", "3:0.5"}});
  EXPECT_THAT([&] { play_on_a_thread(backend, 1); },
              ThrowsMessage<Error>(HasSubstr("holds no opening for 3")));
  write_file_atomically(folder.path() / "b.sgf", "(;SZ[3];B[bb])");
  for (const data::GameRecord& game : play_on_a_thread(backend, 8)) {
    EXPECT_EQ(given_moves(game), (game.size == params.size ? std::vector<go::Move>{1, 5, 12}
                                                           : std::vector<go::Move>{4}));
  }
}

TEST_F(SelfPlayTest, EachSizeGetsItsShareOfTheGamesHoweverLongTheyAre) {
  set({{"other-sizes", "3:0.3,7:0.1"}});
  EXPECT_EQ(params.sizes(), (std::vector<go::BoardSize>{{5, 4}, {3, 3}, {7, 7}}));
  EXPECT_EQ(params.largest_size(), (go::BoardSize{7, 7}));
  player.simulations = 2;
  const std::vector<data::GameRecord> games = play_on_a_thread(backend, 100);
  EXPECT_NEAR(std::ranges::count(games, go::BoardSize{3, 3}, &data::GameRecord::size), 30, 3);
  EXPECT_NEAR(std::ranges::count(games, go::BoardSize{7, 7}, &data::GameRecord::size), 10, 3);
}

TEST(SelfPlayLayout, RareBoardsFillTheBatchesOfAFewGroups) {
  const std::vector<BoardShare> shares{
      {{19, 19}, 0.8}, {{9, 9}, 0.15}, {{7, 7}, 0.05}, {{5, 5}, 0}};
  SelfPlayLayout layout{.threads = 8, .batches = 2, .games_per_batch = 96};
  EXPECT_EQ(layout.games_of_group(5, shares), (std::vector{96, 96, 96, 0}));

  layout.thins_rare_boards = true;
  std::vector<int> totals(shares.size());
  for (int group = 0; group < 16; ++group) {
    const std::vector<int> counts = layout.games_of_group(group, shares);
    EXPECT_LE(std::ranges::count_if(counts, [](int count) { return count > 0; }), 2) << group;
    for (std::size_t board = 0; board < shares.size(); ++board) {
      EXPECT_TRUE(counts[board] == 0 || counts[board] >= 72) << counts[board];
      totals[board] += counts[board];
    }
  }
  for (std::size_t board = 0; board < shares.size(); ++board) {
    EXPECT_NEAR(totals[board], 16 * 96 * shares[board].share / 0.8, 4) << board;
  }
}

TEST_F(SelfPlayTest, ThinnedBoardsGetTheirSharesWhetherSmallerOrLarger) {
  set({{"other-sizes", "3:0.1,7:0.1"}});
  player.simulations = 2;
  Channel<data::GameRecord> channel(4);
  const SelfPlay selfplay(backend, params, {.batches = 4, .thins_rare_boards = true}, player, 1,
                          channel);
  std::map<int, int> by_width;
  for (int game = 0; game < 300; ++game) ++by_width[channel.pop().value().size.width];
  EXPECT_NEAR(by_width[3], 30, 4);
  EXPECT_NEAR(by_width[7], 30, 4);
}

TEST_F(SelfPlayTest, OtherSizesMayTakeAllTheGames) {
  set({{"other-sizes", "3:0.7,2:0.1,4:0.2"}});
  player.simulations = 2;
  EXPECT_EQ(std::ranges::count(play_on_a_thread(backend, 30), params.size, &data::GameRecord::size),
            0);
}

TEST_F(SelfPlayTest, AllMethodsTogetherMakeGamesThatCanBeStoredAndTrainedOn) {
  params.size = {7, 7};
  set({{"root", "puct"},
       {"root-noise", "0.25"},
       {"shaped-noise", "true"},
       {"root-cpuct", "2"},
       {"forced-playouts", "2"},
       {"root-temperature", "1.1"},
       {"early-root-temperature", "1.25"},
       {"full-search-share", "0.5"},
       {"tree-reuse", "fast"},
       {"move-temperature", "0.2"},
       {"move-loss-limit", "0.1"},
       {"surprise-weight", "0.5"},
       {"fork-share", "0.3"},
       {"handicap-share", "0.3"},
       {"book", "self"},
       {"book-openings", "8"},
       {"komi-range", "5,9"},
       {"resign-below", "0.4"},
       {"false-resign-share", "1"},
       {"no-resign-share", "0.5"}});
  data::Rows rows{.size = params.size};
  bool has_repeated_rows = false;
  bool has_handicap = false;
  for (const data::GameRecord& game : play_on_a_thread(backend, 20)) {
    std::string bytes;
    data::append_record(bytes, game);
    ByteReader reader(bytes);
    ASSERT_EQ(data::read_record(reader), game);
    rows.append(game);
    has_repeated_rows |= std::ranges::max(game.turns, {}, &data::GameRecord::Turn::rows).rows > 1;
    has_handicap |= !game.handicap.empty();
  }
  EXPECT_GT(rows.count(), 100);
  EXPECT_TRUE(has_repeated_rows);
  EXPECT_TRUE(has_handicap);
}

TEST_F(SelfPlayTest, ContradictorySettingsAreRefusedWithTheFix) {
  const auto refuses = [&](const Settings& settings, const std::string& advice) {
    params = {.size = {5, 5}};
    const auto start = [&] {
      set(settings);
      play_on_a_thread(backend, 1);
    };
    EXPECT_THAT(start, ThrowsMessage<UsageError>(HasSubstr(advice)));
  };
  refuses({{"root-noise", "0.25"}}, "add --root puct");
  refuses({{"root-temperature", "1.2"}}, "use gumbel-temperature");
  refuses({{"root", "puct"}, {"shaped-noise", "true"}}, "add --root-noise");
  refuses({{"other-sizes", "5:0.5"}}, "is the main size");
  for (const char* sizes : {"7:0.7,9:0.31", "7:0.1,7:0.1", "20:0.1", "7", "7:0", "7:0.1,", ""}) {
    refuses({{"other-sizes", sizes}}, "as in 13:0.3,19:0.1");
  }
  for (const char* range : {"8,5", "5.2,8", "7"}) refuses({{"komi-range", range}}, "LOW,HIGH");
  refuses({{"handicap-share", "0.1"}}, "7x7 or more");
  refuses({{"resign-below", "0.1"}, {"no-resign-share", "0"}}, "--false-resign-share 1");
}

TEST_F(SelfPlayTest, EverySettingReadsBackAsItIsShown) {
  for (const Settings& settings :
       {Settings{}, Settings{{"other-sizes", "13:0.3,9x7:0.1"}, {"komi-range", "5.5,8.5"}}}) {
    set(settings);
    Options options;
    params.declare(options);
    const std::string shown = options.to_toml();
    options.set(parse_config(shown));
    EXPECT_EQ(options.to_toml(), shown);
  }
}

TEST_F(SelfPlayTest, AForeignNetGetsItsOwnInputs) {
  const net::Net net = net::decode_net(katago_net_file());
  FakeBackend watcher([](net::NetInput input, std::span<float> /*row*/) {
    for (const std::uint32_t planes : input.points)
      ASSERT_EQ(planes & 1 << net::katago::kOnBoard, 1);
  });
  player = {watcher.load(net.graph), Digest{1}, 4, net.codec};
  EXPECT_FALSE(play(watcher, 1, 1).front().turns.empty());
  EXPECT_GT(watcher.evaluations(), 0);
}

TEST_F(SelfPlayTest, RecordsANetChangeInMidGame) {
  const std::vector<data::GameRecord> games = play(backend, 2, 1, 8, [&](int batches) {
    if (batches == 10) player = {fake_net(), Digest{2}, 8};
  });
  ASSERT_EQ(games[0].nets.size(), 2U);
  EXPECT_EQ(games[0].nets[0], (data::GameRecord::NetUse{0, Digest{1}}));
  EXPECT_GT(games[0].nets[1].first_turn, 0);
  EXPECT_EQ(games[0].nets[1].net, Digest{2});
  EXPECT_THAT(games[1].nets, testing::ElementsAre(data::GameRecord::NetUse{0, Digest{2}}));
}

TEST_F(SelfPlayTest, ThreadsAndBatchesCommitDistinctGamesThatMakeRows) {
  const ScratchDirectory temp;
  data::RunDirectory directory(temp.path());
  Channel<data::GameRecord> games(4);
  Channel<data::Chunk> commits(1'000'000);
  Recorder recorder(directory, games, 500, "",
                    [&](const data::Chunk& chunk) { commits.push(chunk); });
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  std::vector<data::Chunk> chunks{*commits.pop(), *commits.pop()};
  selfplay.stop();
  recorder.join();
  commits.close();
  while (auto chunk = commits.pop()) chunks.push_back(*chunk);

  EXPECT_FALSE(games.pop());
  ASSERT_EQ(directory.chunks().size(), chunks.size());
  data::Rows rows{.size = params.size};
  std::set<std::vector<go::Move>> distinct;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    EXPECT_EQ(directory.read_chunk(directory.chunks()[i]), chunks[i]);
    for (const data::GameRecord& game : chunks[i].games) {
      rows.append(game);
      distinct.insert(first_moves(game, game.turns.size()));
    }
  }
  EXPECT_EQ(std::ssize(distinct), directory.totals().games);
  EXPECT_EQ(rows.count(), directory.totals().rows);
  EXPECT_GT(selfplay.evaluations(), rows.count());
  EXPECT_LE(selfplay.evaluations(), backend.evaluations());
}

TEST_F(SelfPlayTest, ANewPlayerReachesRunningThreads) {
  Channel<data::GameRecord> games(1);
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  games.pop();
  selfplay.set_player({fake_net(), Digest{2}, 8});
  int older_games = 0;
  while (games.pop()->nets.back().net != Digest{2}) ASSERT_LT(++older_games, 100);
}

TEST_F(SelfPlayTest, AFailingBackendSurfacesThroughCheck) {
  FakeBackend failing(
      [](net::NetInput /*input*/, std::span<float> /*row*/) { throw Error("no card"); });
  Channel<data::GameRecord> games(1);
  const SelfPlay selfplay(failing, params, layout, player, 1, games);
  const auto watch = [&] {
    for (int i = 0; i < 60'000; ++i) {
      selfplay.check();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  EXPECT_THAT(watch, ThrowsMessage<Error>(HasSubstr("no card")));
}

TEST_F(SelfPlayTest, TheRecorderCommitsAShortLastChunk) {
  const ScratchDirectory temp;
  data::RunDirectory directory(temp.path());
  Channel<data::GameRecord> games(4);
  {
    const Recorder recorder(directory, games, 1'000'000, "", [](const data::Chunk& /*chunk*/) {});
    for (const data::GameRecord& game : play(backend, 3, 1)) games.push(game);
  }
  EXPECT_EQ(directory.totals().games, 3);
}

TEST_F(SelfPlayTest, AFailedCommitSurfacesAndDoesNotLeavePlayWaiting) {
  const ScratchDirectory temp;
  data::RunDirectory directory(temp.path());
  std::filesystem::remove(temp.path() / "chunks");
  Channel<data::GameRecord> games(1);
  Recorder recorder(directory, games, 1, "", [](const data::Chunk& /*chunk*/) {});
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  EXPECT_THAT([&] { recorder.join(); }, ThrowsMessage<Error>(HasSubstr("cannot write")));
  selfplay.stop();
}

}  // namespace
}  // namespace kiai::test
