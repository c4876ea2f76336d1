#include <gmock/gmock.h>

#include <set>

#include "backend/cpu/cpu_backend.h"
#include "backend/model.h"
#include "base/random.h"
#include "data/run/chunk_journal.h"
#include "data/run/run_directory.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

class Run : public testing::Test {
 protected:
  void wait_for_new_steps() const {
    const std::int64_t steps = totals_of(directory).steps;
    wait_until([&] { return totals_of(directory).steps > steps; });
  }

  void expect_to_resume() const {
    const data::RunTotals before = totals_of(directory);
    const Exit exit =
        run(tiny_run(directory) + Words{"--steps", std::to_string(before.steps + 50)});
    ASSERT_EQ(exit.status, 0) << exit.err;
    EXPECT_GE(status_of(directory).at("steps").get<int>(), before.steps + 50);
    expect_whole(directory);
  }

  // Notes the games that the run has received, and has perhaps not committed.
  void note_journals() {
    for (const char* name : data::RunDirectory::kJournalNames) {
      if (!std::filesystem::exists(directory / name)) continue;
      const data::Chunk chunk = data::read_chunk_journal(directory / name).chunk;
      std::int64_t number = chunk.first_game;
      for (const data::GameRecord& game : chunk.games) journaled.emplace_back(number++, game);
    }
  }

  // Returns whether a journal held games that no chunk did.
  bool kill_and_check(Process& training, const data::RunTotals& before) {
    const data::RunTotals committed = totals_of(directory);
    training.send(SIGKILL);
    const Exit exit = training.wait();
    EXPECT_EQ(exit.status, -SIGKILL) << exit.err;

    EXPECT_GE(committed.games, before.games);
    EXPECT_GE(totals_of(directory).games, committed.games);
    EXPECT_GE(totals_of(directory).steps, committed.steps);
    expect_whole(directory);
    note_journals();
    const std::int64_t stored = totals_of(directory).games;
    return std::ranges::any_of(journaled, [&](const auto& game) { return game.first >= stored; });
  }

  void expect_each_game_once() const {
    std::vector<data::GameRecord> games;
    std::set<std::uint64_t> seeds;
    for (const data::ChunkEntry& entry : data::RunIndex(directory, false).chunks()) {
      const data::Chunk chunk = data::decode_chunk(content_of(directory / entry.file()));
      games.insert(games.end(), chunk.games.begin(), chunk.games.end());
    }
    for (const data::GameRecord& game : games) seeds.insert(game.seed);
    EXPECT_EQ(seeds.size(), games.size());
    for (const auto& [number, game] : journaled) EXPECT_TRUE(games.at(number) == game) << number;
    for (const char* name : data::RunDirectory::kJournalNames) {
      EXPECT_FALSE(std::filesystem::exists(directory / name));
    }
    EXPECT_FALSE(std::filesystem::exists(directory / data::RunDirectory::kSetAsideName));
  }

  std::vector<std::pair<std::int64_t, data::GameRecord>> journaled;  // With their numbers.
  ScratchDirectory scratch;
  Path directory = scratch.path() / "a run's 路径?#%41";
};

TEST_F(Run, SaysWhyAColonInTheWorkingDirectoryIsNoUseForOutsideGames) {
  const Path here = scratch.path() / "a:b";
  make_directory(here / "games");
  const Exit exit =
      Process(Words{"env", "-C", here} + kiai(tiny_run(directory) + Words{"--outside", "games"}))
          .wait();
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, HasSubstr("a:b/games, since ':'"));
}

TEST_F(Run, FindsTheSolutionOfThreeByThreeFromZero) {
  const auto train_until = [&](int steps) {
    const Exit exit = run({"train",    directory, "--size",        "3",
                           "--blocks", "2",       "--channels",    "16",
                           "--batch",  "64",      "--simulations", "16",
                           "--komi",   "8",       "--minutes",     "30",
                           "--seed",   "1",       "--steps",       std::to_string(steps)});
    EXPECT_EQ(exit.status, 0) << exit.err;
  };
  const auto game_of = [](const Path& net) {
    std::string commands;
    for (int i = 0; i < 15; ++i) commands += "genmove b\ngenmove w\n";
    return run({"gtp", "--net", net, "--size", "3", "--komi", "8.5", "--visits", "64", "--threads",
                "1", "--resign-below", "0", "--seed", "1"},
               commands + "komi 0\nfinal_score\n")
        .out;
  };
  // Black opens at the centre and takes all nine points.
  const auto is_solution =
      testing::AllOf(testing::StartsWith("= B2\n"), testing::EndsWith("= B+9\n\n"));

  // Threads make each run differ, and a few need more than the first piece.
  std::string game;
  for (int steps = 1500; steps <= 6000 && !testing::Value(game, is_solution); steps += 1500) {
    train_until(steps);
    game = game_of(directory / "latest.safetensors");
  }
  EXPECT_THAT(game, is_solution);
  const std::string untrained = status_of(directory)["stored_nets"][0]["path"];
  EXPECT_THAT(game_of(untrained), testing::Not(is_solution));
}

// Settings that make a run take a second.
std::vector<std::string> quick_run(const Path& directory, std::vector<std::string> more) {
  more.insert(more.begin(), {"train", directory});
  for (const char* setting :
       {"size=4", "batch=16", "accumulation=1", "simulations=4", "round-rows=40", "window-start=50",
        "steps=12", "rating-games=2", "publish-seconds=0", "snapshot-steps=2", "backend=cpu"}) {
    more.insert(more.end(), {"--set", setting});
  }
  return more;
}

TEST_F(Run, EachPresetTrainsAndResumesANetThatPlays) {
  for (const char* preset : {"leela-zero", "pure-zero"}) {
    const Path own = scratch.path() / preset;
    Exit exit = run(quick_run(own, {"--preset", preset, "--blocks", "1", "--channels", "8"}));
    ASSERT_EQ(exit.status, 0) << exit.err;
    exit = run({"train", own, "--steps", "30"});
    ASSERT_EQ(exit.status, 0) << exit.err;
    const net::Net net = net::read_net(own / "latest.safetensors");
    EXPECT_EQ(net.codec->traits().family == net::NetTraits::Family::kLeelaZero, preset[0] == 'l');
    EXPECT_THAT(run({"gtp", "--net", own / "latest.safetensors", "--size", "4", "--visits", "4"},
                    "genmove b\n")
                    .out,
                testing::StartsWith("= "));
    EXPECT_THAT(run({"train", own, "--preset", "default"}).err,
                testing::HasSubstr("cannot change"));
  }
}

TEST_F(Run, StartsFromANetAndGrowsWithoutChangingItsAnswers) {
  const std::unique_ptr<backend::Backend> cpu = backend::make_cpu_backend();
  const auto opinion_of = [&](const Path& net) {
    const backend::Model model = backend::Model::load(*cpu, net::read_net(net));
    return backend::evaluate_raw(model, go::Position({4, 4}, {})).policy;
  };
  const auto net_number = [&](std::int64_t number) {
    return directory / data::RunIndex(directory, false).nets().at(number).file();
  };
  const Path teacher = Path(KIAI_SOURCE_DIR) / "nets/9x9.safetensors";
  Exit exit = run(quick_run(directory, {"--from", teacher}));
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(opinion_of(net_number(0)), opinion_of(teacher));
  EXPECT_EQ(content_of(directory / "latest.safetensors").find(KIAI_SOURCE_DIR), std::string::npos);

  const std::int64_t last = data::RunIndex(directory, false).nets().back().number;
  EXPECT_THAT(run({"train", directory, "--blocks", "7"}).err, testing::HasSubstr("--grow"));
  EXPECT_THAT(run({"train", directory, "--blocks", "5", "--grow"}).err,
              testing::HasSubstr("cannot shrink"));
  exit = run({"train", directory, "--blocks", "7", "--channels", "72", "--grow", "--steps", "30"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(opinion_of(net_number(last + 1)),
              testing::Pointwise(testing::FloatNear(1e-4), opinion_of(net_number(last))));
  EXPECT_GT(net::read_net(directory / "latest.safetensors").graph.parameter_count(),
            net::read_net(teacher).graph.parameter_count());
}

TEST_F(Run, StartsFromABuiltInNetAndIsStillZero) {
  const Exit exit = run(quick_run(directory, {"--from", "builtin:all", "--steps", "1"}));
  ASSERT_EQ(exit.status, 0) << exit.err;
  const net::Net net = net::read_net(directory / "latest.safetensors");
  EXPECT_EQ(net.graph.parameter_count(),
            net::read_net(KIAI_SOURCE_DIR "/nets/all.safetensors").graph.parameter_count());
  EXPECT_EQ(net.provenance.at("zero"), "true");
}

TEST_F(Run, LosesNoGameInTwentyKills) {
  Random random(1);
  int kills_within_a_chunk = 0;
  for (int kill = 0; kill < 20; ++kill) {
    const data::RunTotals before = totals_of(directory);
    Process training(kiai(tiny_run(directory)));
    // Every fourth kill falls within the start or the recovery.
    if (kill % 4 != 3) wait_for_new_steps();
    std::this_thread::sleep_for(Seconds(random.uniform() * (kill % 4 != 3 ? 0.2 : 1.0)));
    kills_within_a_chunk += static_cast<int>(kill_and_check(training, before));
  }
  std::cout << kills_within_a_chunk << " kills left games that only a journal held\n";
  EXPECT_GE(kills_within_a_chunk, 2);
  expect_to_resume();
  expect_each_game_once();
}

TEST_F(Run, LosesNothingInTwentyKillsWhileItsNetAndBoardChange) {
  const Words planned{"train",
                      directory,
                      "--no-ui",
                      "--size=19",
                      "--batch=4",
                      "--reuse=1",
                      "--round-rows=10",
                      "--simulations=1",
                      "--rating-games=2",
                      "--rating-visits=1",
                      "--publish-seconds=0",
                      "--window-rows=100",
                      "--minutes=1000",
                      "--backend=cpu"};
  const auto stored_plan = [&] {
    return train::read_checkpoint(directory / "checkpoint.safetensors").run.plan;
  };
  Random random(1);
  Process first(kiai(planned));
  wait_for_new_steps();
  kill_and_check(first, {});
  // Each of these is a row short of a larger net, or of the next board.
  for (const double experience : {0.3e6, 1e6, 2e6, 3e6, 4.5e6}) {
    train::Checkpoint checkpoint = train::read_checkpoint(directory / "checkpoint.safetensors");
    checkpoint.run.plan.experience = experience - 1e-3;
    write_file_atomically(directory / "checkpoint.safetensors",
                          train::encode_checkpoint(checkpoint));
    for (int kill = 0; kill < 4; ++kill) {
      const data::RunTotals before = totals_of(directory);
      Process training(kiai(planned));
      // The stage ends with the first round.
      if (kill == 0) wait_for_new_steps();
      if (kill == 3) wait_until([&] { return stored_plan().stage != checkpoint.run.plan.stage; });
      std::this_thread::sleep_for(Seconds(random.uniform() * (kill % 3 == 0 ? 0.05 : 0.6)));
      kill_and_check(training, before);
    }
  }
  const Exit exit = run(planned + Words{"--steps", std::to_string(totals_of(directory).steps + 1)});
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(net::read_net(directory / "latest.safetensors").codec->name(), "kiai-2");
  expect_whole(directory);
  expect_each_game_once();
}

TEST_F(Run, SavesAndSaysHowToGoOnAtCtrlC) {
  Process training(kiai(tiny_run(directory)));
  wait_for_new_steps();
  training.send(SIGINT);
  const Exit exit = training.wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out, HasSubstr("Stopped after"));
  EXPECT_THAT(exit.out, HasSubstr("run'\\''s 路径?#%41' --minutes 5\n"));
  EXPECT_EQ(train::read_checkpoint(directory / "checkpoint.safetensors").run.goal_seconds, 300);
  expect_to_resume();
}

TEST_F(Run, RefusesASecondProcess) {
  const Process first(kiai(tiny_run(directory)));
  wait_for_new_steps();
  const Exit second = run(tiny_run(directory));
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another kiai process"));
  wait_for_new_steps();
}

TEST_F(Run, NamesADamagedChunkAndGoesOnOnceItIsMovedAway) {
  expect_to_resume();
  const Path chunk = directory / data::RunIndex(directory, false).chunks().front().file();
  std::string bytes = content_of(chunk);
  bytes[bytes.size() / 2] ^= 1;
  write_file_atomically(chunk, bytes);
  const std::string checkpoint = content_of(directory / "checkpoint.safetensors");

  const Exit exit = run(tiny_run(directory));
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr(chunk.string() + " is damaged"));
  EXPECT_TRUE(content_of(chunk) == bytes);
  EXPECT_TRUE(content_of(directory / "checkpoint.safetensors") == checkpoint);

  std::filesystem::remove(chunk);
  EXPECT_EQ(run(tiny_run(directory) + Words{"--steps", "200"}).status, 0);
}

// The smaller limit stops a checkpoint, and the larger one SQLite's log in mid-run.
TEST_F(Run, LosesNothingWhenAWriteFails) {
  expect_to_resume();
  for (const rlim_t limit : {50'000, 200'000}) {
    const data::RunTotals before = totals_of(directory);
    const Exit exit = Process(kiai(tiny_run(directory)), "", limit).wait();
    EXPECT_EQ(exit.status, 1);
    EXPECT_THAT(exit.err, HasSubstr("free some"));
    EXPECT_GE(totals_of(directory).games, before.games);
    expect_whole(directory);
    note_journals();
    expect_to_resume();
    expect_each_game_once();
  }
}

}  // namespace
}  // namespace kiai::test
