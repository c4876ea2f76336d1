#include "play/selfplay.h"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "base/error.h"
#include "base/scratch_directory.h"
#include "data/rows.h"
#include "go/life.h"
#include "go/scoring.h"
#include "net/katago_inputs.h"
#include "net/native_codec.h"
#include "net/net_file.h"
#include "play/recorder.h"
#include "support/fake_backend.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Arbitrary but repeatable opinions, and a dislike of passing.
void opinionated(NetInput input, std::span<float> row) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : input.points) hash = derive_seed(hash, word);
  Random random(hash);
  for (float& value : row) value = random.uniform();
  row[native::kSpatialOutputs * input.points.size() + native::kPassLogit] = -3;
}

Position final_position(const GameRecord& game) {
  Position position(game.size, game.rules);
  for (const GameRecord::Turn& turn : game.turns) position.play(turn.move);
  return position;
}

class SelfPlayTest : public testing::Test {
 protected:
  // `between_batches` is told how many there have been.
  std::vector<GameRecord> play(Backend& on, int count, std::uint64_t seed, int capacity = 8,
                               const std::function<void(int)>& between_batches = {}) {
    const auto batch = on.make_batch({params.size, player.net->io(), capacity});
    SelfPlayGame game(params, seed);
    std::vector<GameRecord> finished;
    for (int batches = 1; std::ssize(finished) < count; ++batches) {
      batch->clear();
      game.advance(*batch, player, finished);
      batch->submit(player.net);
      batch->wait();
      if (between_batches) between_batches(batches);
    }
    return finished;
  }

  FakeBackend backend{opinionated};
  SelfPlayParams params{.size = {5, 4}};
  SelfPlayer player{fake_net(), Digest{1}, 8};
  SelfPlayLayout layout{.threads = 3, .lanes = 2, .games_per_lane = 4, .batch = 9};
};

TEST_F(SelfPlayTest, MovesAndPolicyTargetsAreLegal) {
  for (const GameRecord& game : play(backend, 20, 1)) {
    Position position(game.size, game.rules);
    auto entry = game.policies.begin();
    for (const GameRecord::Turn& turn : game.turns) {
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
  for (const GameRecord& game : play(backend, 20, 1)) {
    const Position end = final_position(game);
    EXPECT_TRUE(end.is_over() || is_settled(end.board(), pass_alive_area(end)) ||
                end.move_count() == 2 * game.size.area());
    float lead = -game.rules.komi;
    for (const Color owner : final_ownership(end)) lead += static_cast<float>(sign_of(owner));
    EXPECT_EQ(game.black_lead, lead);
    komis.insert(game.rules.komi);
  }
  EXPECT_GT(komis.size(), 3U);
}

TEST_F(SelfPlayTest, TheSeedAloneDecidesTheGamesWhateverTheBatchSize) {
  EXPECT_EQ(play(backend, 3, 1, 1), play(backend, 3, 1, 64));
  EXPECT_NE(play(backend, 1, 1)[0].turns, play(backend, 1, 2)[0].turns);
}

TEST_F(SelfPlayTest, OpeningMovesAreNeitherSearchedNorTrainedOn) {
  params.opening_share = 0.3F;
  int opening_turns = 0;
  for (const GameRecord& game : play(backend, 10, 1)) {
    for (const GameRecord::Turn& turn : game.turns) {
      EXPECT_EQ(turn.visits, turn.policy_size == 0 ? 1 : 9);
      opening_turns += turn.visits == 1 ? 1 : 0;
    }
  }
  EXPECT_GT(opening_turns, 20);
}

TEST_F(SelfPlayTest, ADecidedGameGoesOnWithLessSearchAndFewerRows) {
  FakeBackend sure_of_white([](NetInput input, std::span<float> row) {
    opinionated(input, row);
    const auto verdict = input.globals[native::kKomi] > 0 ? native::kWinLogit : native::kLossLogit;
    row[native::kSpatialOutputs * input.points.size() + verdict] = 20;
  });
  params = {.size = {7, 7}, .komi_spread = 0, .opening_share = 0, .decided_simulations = 2};
  const GameRecord game = play(sure_of_white, 1, 1)[0];
  EXPECT_EQ(game.turns.at(4).visits, 9);
  EXPECT_EQ(game.turns.at(5).visits, 3);
  EXPECT_LT(game.turns[4].value, -32000);
  EXPECT_GT(game.turns[5].value, 32000);
  EXPECT_LT(game.row_count(), std::ssize(game.turns) / 2);
}

TEST_F(SelfPlayTest, AForeignNetGetsItsOwnInputs) {
  const Net net = decode_net(katago_net_file());
  FakeBackend watcher([](NetInput input, std::span<float> /*row*/) {
    for (const std::uint32_t planes : input.points) ASSERT_EQ(planes & 1 << katago::kOnBoard, 1);
  });
  player = {watcher.load(net.graph), Digest{1}, 4, net.codec};
  EXPECT_FALSE(play(watcher, 1, 1).front().turns.empty());
  EXPECT_GT(watcher.evaluations(), 0);
}

TEST_F(SelfPlayTest, RecordsANetChangeInMidGame) {
  const std::vector<GameRecord> games = play(backend, 2, 1, 8, [&](int batches) {
    if (batches == 10) player = {fake_net(), Digest{2}, 8};
  });
  ASSERT_EQ(games[0].nets.size(), 2U);
  EXPECT_EQ(games[0].nets[0], (GameRecord::NetUse{0, Digest{1}}));
  EXPECT_GT(games[0].nets[1].first_turn, 0);
  EXPECT_EQ(games[0].nets[1].net, Digest{2});
  EXPECT_THAT(games[1].nets, testing::ElementsAre(GameRecord::NetUse{0, Digest{2}}));
}

TEST_F(SelfPlayTest, ThreadsAndLanesCommitDistinctGamesThatMakeRows) {
  const ScratchDirectory temp;
  RunDirectory directory(temp.path());
  Channel<GameRecord> games(4);
  Channel<Chunk> commits(1'000'000);
  Recorder recorder(directory, games, 500, "", [&](const Chunk& chunk) { commits.push(chunk); });
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  std::vector<Chunk> chunks{*commits.pop(), *commits.pop()};
  selfplay.stop();
  recorder.join();
  commits.close();
  while (auto chunk = commits.pop()) chunks.push_back(*chunk);

  EXPECT_FALSE(games.pop());
  ASSERT_EQ(directory.chunks().size(), chunks.size());
  Rows rows{.size = params.size};
  std::set<std::vector<Move>> distinct;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    EXPECT_EQ(directory.read_chunk(directory.chunks()[i]), chunks[i]);
    for (const GameRecord& game : chunks[i].games) {
      rows.append(game);
      std::vector<Move> moves(game.turns.size());
      std::ranges::transform(game.turns, moves.begin(), &GameRecord::Turn::move);
      distinct.insert(moves);
    }
  }
  EXPECT_EQ(std::ssize(distinct), directory.totals().games);
  EXPECT_EQ(rows.count(), directory.totals().rows);
  EXPECT_GT(selfplay.evaluations(), rows.count());
  EXPECT_LE(selfplay.evaluations(), backend.evaluations());
}

TEST_F(SelfPlayTest, ANewPlayerReachesRunningThreads) {
  Channel<GameRecord> games(1);
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  games.pop();
  selfplay.set_player({fake_net(), Digest{2}, 8});
  int older_games = 0;
  while (games.pop()->nets.back().net != Digest{2}) ASSERT_LT(++older_games, 100);
}

TEST_F(SelfPlayTest, AFailingBackendSurfacesThroughCheck) {
  FakeBackend failing([](NetInput /*input*/, std::span<float> /*row*/) { throw Error("no card"); });
  Channel<GameRecord> games(1);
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
  RunDirectory directory(temp.path());
  Channel<GameRecord> games(4);
  {
    const Recorder recorder(directory, games, 1'000'000, "", [](const Chunk& /*chunk*/) {});
    for (const GameRecord& game : play(backend, 3, 1)) games.push(game);
  }
  EXPECT_EQ(directory.totals().games, 3);
}

TEST_F(SelfPlayTest, AFailedCommitSurfacesAndDoesNotLeavePlayWaiting) {
  const ScratchDirectory temp;
  RunDirectory directory(temp.path());
  std::filesystem::remove(temp.path() / "chunks");
  Channel<GameRecord> games(1);
  Recorder recorder(directory, games, 1, "", [](const Chunk& /*chunk*/) {});
  SelfPlay selfplay(backend, params, layout, player, 1, games);
  EXPECT_THAT([&] { recorder.join(); }, ThrowsMessage<Error>(HasSubstr("cannot write")));
  selfplay.stop();
}

}  // namespace
}  // namespace kiai::test
