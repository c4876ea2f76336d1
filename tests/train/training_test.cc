#include "train/training.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "net/formats/net_file.h"
#include "net/model/named_nets.h"
#include "support/foreign_nets.h"
#include "support/games.h"
#include "train/checkpoint/resume.h"
#include "train/checkpoint/rollback.h"
#include "train/checkpoint/warm_start.h"

namespace kiai::train {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Makes learners that learn nothing, and notes what the loop asks of them.
struct Spy final : LearnerFactory {
  class IdleLearner final : public Learner {
   public:
    IdleLearner(Spy& spy, net::TensorMap state) : spy_(spy), state_(std::move(state)) {}

    void store(const data::Rows& rows, std::span<const Slot> /*slots*/) override {
      if (spy_.steps.empty()) spy_.stored_before_first_round = spy_.stored;
      spy_.stored += rows.count();
    }
    void train(std::span<const Slot> batch, std::int64_t step, float rate) override {
      spy_.rates.push_back(rate);
      spy_.widths_by_learner.back().insert(batch.back().size().width);
      if (spy_.steps.empty()) spy_.stored_at_first_step = spy_.stored;
      spy_.steps.push_back(step);
      for (const Slot slot : batch) {
        spy_.widths_seen.insert(slot.size().width);
        ++spy_.times_seen[slot.number()];
      }
    }
    Losses take_losses() override { return {.total = spy_.loss}; }
    net::TensorMap state() const override {
      net::TensorMap state = state_;
      state.at("current/stem.bias").values[0] = spy_.first_bias;
      return state;
    }
    std::vector<float> evaluate(const backend::Batch& batch) const override {
      std::vector<float> outputs(batch.size() * batch.shape().output_floats(), spy_.output);
      return outputs;
    }

   private:
    Spy& spy_;
    net::TensorMap state_;
  };

  std::string library() const override { return "a spy"; }
  bool has_gpu() const override { return false; }
  std::unique_ptr<Learner> make(const LearnerConfig& config, const net::TensorMap& state) override {
    largest_board = config.size;
    shapes.push_back(config.shape);
    widths_by_learner.emplace_back();
    rates.clear();
    widths_seen.clear();
    stored = 0;
    steps.clear();
    times_seen.clear();
    return std::make_unique<IdleLearner>(*this, state);
  }

  double loss = 1;
  float first_bias = 0;
  float output = 0;

  std::int64_t stored = 0;
  std::int64_t stored_at_first_step = 0;
  std::int64_t stored_before_first_round = 0;
  go::BoardSize largest_board;
  std::set<int> widths_seen;
  std::vector<std::int64_t> steps;
  std::vector<float> rates;
  std::map<std::int64_t, int> times_seen;

  // The rest outlasts a learner.
  std::vector<net::NetShape> shapes;
  std::vector<std::set<int>> widths_by_learner;
};

class Training : public testing::Test {
 protected:
  static Settings settings_with(Settings changes) {
    changes.insert({{"backend", "cpu"},
                    {"size", "3"},
                    {"blocks", "1"},
                    {"channels", "8"},
                    {"batch", "16"},
                    {"threads", "2"},
                    {"simulations", "2"},
                    {"round-rows", "40"},
                    {"rating-games", "2"},
                    {"publish-seconds", "0"},
                    {"steps", "20"}});
    return changes;
  }

  TrainingReport train_with(const Settings& changes = {}) {
    return train(path, settings_with(changes), spy);
  }

  // A run whose checkpoint has taken in `memory` rows, with `fresh` more waiting in a chunk.
  void store_rows(int memory, int fresh) const {
    data::RunDirectory directory(path);
    Recipe recipe = Recipe::from(settings_with({}));
    recipe.complete_for({});
    Checkpoint checkpoint = first_checkpoint(recipe, {});
    checkpoint.run.games = memory / 10;
    checkpoint.run.rows = memory;
    Random random(1);
    for (const int rows : {memory, fresh}) {
      std::vector<data::GameRecord> games(rows / 10);
      for (data::GameRecord& game : games) game = test::random_game({3, 3}, 10, random);
      directory.commit_games(games, "");
    }
    commit(directory, checkpoint);
  }

  std::string file(const char* name) const { return read_file(path / name, 1 << 24); }

  // Expects the next training to fail with `message`, and to leave the checkpoint and net alone.
  void expect_refusal(const char* message, const Settings& changes = {{"steps", "1000"}}) {
    // A run that starts notes its new goal in the checkpoint; the weights follow the header.
    const auto weights = [&] {
      const std::string bytes = file("checkpoint.safetensors");
      return bytes.substr(8 + ByteReader(bytes).read<std::uint64_t>());
    };
    const std::string checkpoint = weights();
    const std::string latest = file("latest.safetensors");
    EXPECT_THAT([&] { train_with(changes); }, ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_TRUE(weights() == checkpoint);
    EXPECT_TRUE(file("latest.safetensors") == latest);
  }

  ScratchDirectory scratch;
  Path path = scratch.path() / "run";
  Spy spy;
};

class ReplayRule : public Training, public testing::WithParamInterface<int> {};

TEST_P(ReplayRule, AThousandFreshRowsAtTenABatchTakeAHundredSteps) {
  const int memory = GetParam();
  store_rows(memory, 1000);
  const TrainingReport report = train_with({{"fresh-per-batch", "10"},
                                            {"round-rows", "1000"},
                                            {"window-start", "100000"},
                                            {"steps", "1"}});
  EXPECT_EQ(spy.steps.size(), 100);
  EXPECT_EQ(report.totals.steps, 100);
  for (int row = memory; memory > 0 && row < memory + 1000; ++row)
    EXPECT_EQ(spy.times_seen[row], 1);
}

INSTANTIATE_TEST_SUITE_P(MemorySizes, ReplayRule, testing::Values(0, 10, 100, 20'000));

TEST_F(Training, SaysThatSeveralTrainersNeedC10d) {
  EXPECT_THAT([&] { train_with({{"trainers", "2"}}); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("need c10d")));
  EXPECT_GE(train_with().after.steps, 20);
}

TEST_F(Training, LeavesANetThatMatchesItsEntryInTheIndex) {
  const TrainingReport report = train_with();
  EXPECT_TRUE(report.finished);
  EXPECT_TRUE(report.is_rated);
  const data::NetEntry newest = data::RunIndex(path, false).nets().back();
  EXPECT_EQ(newest.sha256, to_hex(sha256(file("latest.safetensors"))));
  EXPECT_EQ(newest.steps, std::ssize(spy.steps));
  EXPECT_TRUE(newest.rating.has_value());
  EXPECT_EQ(net::read_net(report.latest_net).provenance.at("steps"), std::to_string(newest.steps));
}

class TaughtRun : public Training {
 protected:
  std::string teacher(const char* name, const std::string& bytes) const {
    write_file_atomically(scratch.path() / name, bytes);
    return (scratch.path() / name).string();
  }

  std::vector<data::GameRecord> games() const {
    std::vector<data::GameRecord> all;
    for (const data::ChunkEntry& entry : data::RunIndex(path, false).chunks()) {
      const data::Chunk chunk = data::decode_chunk(read_file(path / entry.file(), 1 << 24));
      all.insert(all.end(), chunk.games.begin(), chunk.games.end());
    }
    return all;
  }
};

TEST_F(TaughtRun, RemembersItsTeacherAndCanChangeOrDropIt) {
  const std::string first = test::katago_net_file({.seed = 1});
  const std::string second = test::katago_net_file({.seed = 2});
  const auto more_steps = [&] { return std::to_string(spy.steps.back() + 200); };
  train_with({{"teacher", teacher("first", first)}, {"simulations", "auto"}});
  const net::Net student = net::read_net(path / "latest.safetensors");
  EXPECT_EQ(student.codec->name(), "kiai-2");
  EXPECT_EQ(student.provenance.at("zero"), "false");
  EXPECT_THAT(student.provenance.at("recipe"), HasSubstr("teacher = \"first\""));

  const std::size_t before = games().size();
  train_with({{"steps", more_steps()}});
  EXPECT_GT(games().size(), before);
  for (const data::GameRecord& game : games())
    EXPECT_EQ(game.labels.value().teacher, sha256(first));

  train_with({{"teacher", teacher("second", second)}, {"steps", more_steps()}});
  EXPECT_EQ(games().back().labels.value().teacher, sha256(second));

  std::filesystem::remove(scratch.path() / "second");
  expect_refusal("--teacher none");
  EXPECT_FALSE(train_with({{"teacher", "none"}, {"steps", more_steps()}}).after.is_zero);
  EXPECT_FALSE(games().back().labels.has_value());
}

TEST_F(TaughtRun, ATeacherForAnotherBoardIsRefusedAndNotRemembered) {
  const Settings unfit{{"teacher", teacher("leela", test::leela_net_file({.side = 5}))}};
  EXPECT_THAT([&] { train_with(unfit); }, ThrowsMessage<UsageError>(HasSubstr("only on 5x5")));
  EXPECT_FALSE(std::filesystem::exists(path));
  train_with();
  expect_refusal("only on 5x5", unfit);
  EXPECT_TRUE(train_with({{"steps", "40"}}).after.is_zero);
}

TEST_F(TaughtRun, ANetOfTheBasicKindStaysSoAndPlaysByPlainRules) {
  train_with();
  train_with({{"teacher", teacher("net", test::katago_net_file())}, {"steps", "200"}});
  EXPECT_EQ(net::read_net(path / "latest.safetensors").codec->name(), "kiai-1");
  EXPECT_TRUE(games().back().labels.has_value());
  for (const data::GameRecord& game : games()) EXPECT_TRUE(game.rules.is_plain());
}

TEST_F(TaughtRun, IsNotFromZeroEvenIfOnlyItsGamesTellOfTheTeacher) {
  train_with();
  const std::string untaught = read_file(path / "checkpoint.safetensors", 1 << 24);
  train_with({{"teacher", "builtin"}, {"steps", "200"}});
  write_file_atomically(path / "checkpoint.safetensors", untaught);
  EXPECT_FALSE(train_with({{"steps", "400"}}).after.is_zero);
}

TEST_F(TaughtRun, CannotBeHosted) {
  const Settings local{{"teacher", "builtin"}, {"weak-share", "0.5"}};
  for (const auto& setting : local) {
    EXPECT_THAT([&] { prepare_for_workers(path, settings_with({setting}), spy); },
                ThrowsMessage<UsageError>(HasSubstr(setting.first)));
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST_F(Training, AGatedRunGoesOnUnderOtherRulesOnceItsNetIsExtended) {
  train_with({{"gate", "share"}, {"gate-games", "2"}});
  expect_refusal("give extended-net, with grow", {{"rules", "japanese"}});
  train_with({{"rules", "japanese"}, {"extended-net", "true"}, {"grow", "true"}, {"steps", "200"}});
  const data::RunDirectory directory(path);
  const data::GameRecord last = directory.read_chunk(directory.chunks().back()).games.back();
  EXPECT_EQ(last.rules.scoring, go::Scoring::kTerritory);
  for (const data::NetEntry& net : directory.nets()) {
    if (net.sha256 != to_hex(last.nets.front().net)) continue;
    EXPECT_EQ(net::read_net(path / net.file()).codec->name(), "kiai-2");
  }
}

TEST_F(Training, AHostsGateLetsANetWithNewInputsPass) {
  const std::int64_t steps = train_with({{"gate", "share"}, {"gate-games", "2"}}).after.steps;
  // At its limit of steps it waits for no worker.
  const Settings extended{
      {"extended-net", "true"}, {"grow", "true"}, {"steps", std::to_string(steps)}};
  const RunState run = train_for_workers(path, settings_with(extended), spy).after;
  EXPECT_EQ(data::RunIndex(path, false).mark(data::RunIndex::Mark::kUngatedNet), run.net_number);
}

TEST_F(Training, ResumesWithTheNextStepAndItsWindow) {
  const RunState first = train_with().after;
  train_with({{"steps", "60"}});
  EXPECT_EQ(spy.steps.front(), first.steps);
  EXPECT_GT(spy.stored_at_first_step, first.rows);
}

TEST_F(Training, GoesOnFromItsCheckpointAloneAtOnceButSparesItsFewRows) {
  const RunState first = train_with({{"steps", "100"}, {"window-start", "100"}}).after;
  const Path elsewhere = scratch.path() / "elsewhere";
  make_directory(elsewhere);
  std::filesystem::copy(path / "checkpoint.safetensors", elsewhere);

  const TrainingReport report =
      train(elsewhere,
            {{"backend", "cpu"}, {"steps", std::to_string(first.steps + 30)}, {"reuse", "8"}}, spy);
  EXPECT_EQ(spy.steps.front(), first.steps);
  EXPECT_EQ(spy.stored_before_first_round, 0);
  // With all of their draws, the first rows would come about twenty times.
  EXPECT_LT(spy.times_seen.at(0), 10);
  EXPECT_EQ(data::RunIndex(elsewhere, false).chunks().front().first_game, first.games);
  EXPECT_EQ(report.size, (go::BoardSize{3, 3}));
}

TEST_F(Training, StartsOnSmallBoardsAndLeavesTheirRowsBehind) {
  const TrainingReport report = train_with(
      {{"size", "17"}, {"steps", "200"}, {"rating-visits", "1"}, {"publish-seconds", "100"}});
  EXPECT_EQ(spy.widths_by_learner, (std::vector<std::set<int>>{{9}, {13}, {17}}));
  EXPECT_EQ(spy.widths_seen, std::set{17});
  EXPECT_TRUE(report.finished);

  train_with({{"size", "17"}, {"steps", std::to_string(report.after.steps + 1)}});
  EXPECT_EQ(spy.widths_seen, std::set{17});
}

class PlannedRun : public Training {
 protected:
  // Trains a little more, with the net left to the plan.
  TrainingReport go_on(Settings changes = {}) {
    changes.insert({{"blocks", "auto"},
                    {"channels", "auto"},
                    {"simulations", "auto"},
                    {"rating-visits", "1"},
                    {"steps", std::to_string(spy.steps.empty() ? 5 : 4 * spy.steps.back())}});
    return train_with(changes);
  }

  void set_experience(double experience) const {
    Checkpoint checkpoint = read_checkpoint(path / "checkpoint.safetensors");
    checkpoint.run.plan.experience = experience;
    write_file_atomically(path / "checkpoint.safetensors", encode_checkpoint(checkpoint));
  }
};

TEST_F(PlannedRun, GrowsItsNetInMidRunAndKeepsItsRows) {
  const std::int64_t rows = go_on().after.rows;
  set_experience(0.3e6 - 1e-3);
  const TrainingReport report = go_on({{"steps", "60"}});
  EXPECT_EQ(spy.shapes, (std::vector<net::NetShape>{{3, 32}, {3, 32}, {4, 48}}));
  EXPECT_GT(spy.stored_before_first_round, rows);
  EXPECT_EQ(net_shape_of(report.after), (net::NetShape{4, 48}));
  EXPECT_TRUE(report.finished);
}

TEST_F(PlannedRun, RollsBackToBeforeItGrew) {
  const std::int64_t early = go_on().after.net_number;
  keep_for_rollback(path, early);
  set_experience(0.9e6);
  spy.first_bias = 0.5;
  go_on();
  order_rollback(path, early);
  data::RunDirectory directory(path);
  Checkpoint checkpoint = recover_checkpoint(directory).value();
  carry_out_rollback(directory, checkpoint);
  const std::vector<float>& biases = checkpoint.tensors.at("current/stem.bias").values;
  EXPECT_EQ(biases.size(), 48U);
  EXPECT_EQ(biases[0], 0);
}

TEST_F(PlannedRun, KeepsTheNetThatTheUserNamesLater) {
  go_on();
  set_experience(1.5e6);
  go_on({{"blocks", "3"}});
  EXPECT_EQ(net_shape_of(go_on().after), (net::NetShape{3, 32}));
}

TEST_F(Training, RaisesTheRateGentlyWhenItIsExtended) {
  const Settings brisk{{"warmup-steps", "1"}, {"steps", "100"}};
  train_with(brisk);
  constexpr float kFinalShare = 0.05F;
  train_with({{"steps", "400"}});
  EXPECT_LT(spy.rates.front(), 2 * kFinalShare);
  EXPECT_NEAR(std::ranges::max(spy.rates), 0.75, 0.05);
  EXPECT_NEAR(spy.rates.back(), kFinalShare, 0.02);
}

TEST_F(Training, EveryMemoryResumesAndKeepsWithinItsSlots) {
  for (const char* memory : {"sliding", "reservoir", "balanced"}) {
    path = scratch.path() / memory;
    train_with({{"memory", memory}, {"balance-by", "generation"}, {"window-rows", "30"}});
    train_with({{"steps", "100"}});
    EXPECT_GE(spy.stored_before_first_round, 30) << memory;
    EXPECT_LT(spy.times_seen.rbegin()->first, 30 + 40 + 18) << memory;
  }
}

TEST_F(Training, OutsideGamesTakeTheirShareAndCostTheNetItsZero) {
  store_rows(50, 0);
  const std::string teacher = path;
  path = scratch.path() / "pupil";
  const TrainingReport first = train_with();
  EXPECT_EQ(net::read_net(first.latest_net).provenance.at("zero"), "true");
  train_with({{"outside", teacher}, {"outside-share", "0.25"}, {"steps", "50"}});
  int outside = 0;
  for (int slot = 0; slot < 50; ++slot) outside += spy.times_seen[first.after.rows + slot];
  EXPECT_EQ(outside, 4 * std::ssize(spy.steps));
  const TrainingReport later =
      train_with({{"outside", ""}, {"outside-share", "0"}, {"steps", "80"}});
  EXPECT_EQ(net::read_net(later.latest_net).provenance.at("zero"), "false");

  path = scratch.path() / "supervised";
  EXPECT_EQ(train_with({{"outside", teacher}, {"outside-share", "1"}}).totals.games, 0);
  EXPECT_EQ(spy.times_seen.size(), 50U);
}

TEST_F(Training, RefusesOutsideGamesThatAreMissingDamagedOrOnAnotherBoard) {
  store_rows(50, 0);
  const Path teacher = std::exchange(path, scratch.path() / "pupil");
  const auto expect_error = [&](const Settings& settings, const char* message) {
    EXPECT_THAT([&] { train_with(settings); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  expect_error({{"outside", teacher / "nowhere"}}, "name a run, or a folder");
  expect_error({{"outside-share", "0.5"}}, "name their folder");
  EXPECT_FALSE(std::filesystem::exists(path));
  expect_error({{"outside", teacher}, {"size", "4"}}, "no training row on 4x4");
  write_file_atomically(teacher / "chunks" / "0.zst", "junk");
  expect_error({{"outside", teacher}, {"size", "4"}}, "0.zst");
}

TEST_F(Training, KeepsRoomForTheGamesOfABoardThatItHasLeft) {
  train_with({{"other-sizes", "4:0.5"}, {"steps", "60"}});
  EXPECT_EQ(spy.widths_seen, (std::set{3, 4}));
  train_with({{"other-sizes", "none"}, {"steps", "90"}});
  EXPECT_EQ(spy.largest_board, (go::BoardSize{4, 4}));
  EXPECT_EQ(spy.widths_seen, (std::set{3, 4}));
}

TEST_F(Training, AGateKeepsTheChampionPlayingAcrossAResume) {
  train_with({{"gate", "share"}, {"gate-share", "1"}, {"gate-games", "50"}});
  EXPECT_GT(train_with({{"steps", "60"}}).after.net_number, 2);
  const data::RunDirectory directory(path);
  for (const data::ChunkEntry& entry : directory.chunks()) {
    for (const data::GameRecord& game : directory.read_chunk(entry).games) {
      ASSERT_EQ(to_hex(game.nets.back().net), directory.nets().front().sha256);
    }
  }
}

TEST_F(Training, CompletesACommitThatACrashCutShort) {
  train_with();
  const std::string latest = file("latest.safetensors");
  std::filesystem::remove(path / "latest.safetensors");
  std::filesystem::remove(path / data::RunIndex(path, false).nets().back().file());
  data::RunDirectory directory(path);
  recover_checkpoint(directory);
  EXPECT_TRUE(file("latest.safetensors") == latest);
  EXPECT_TRUE(read_file(path / directory.nets().back().file(), 1 << 24) == latest);
}

TEST_F(Training, RebuildsALostIndexFromItsFiles) {
  const data::RunTotals before = train_with().totals;
  std::filesystem::remove(path / data::RunIndex::kFileName);
  write_file_atomically(path / "nets" / "notes.txt", "not a net");
  const data::RunDirectory directory(path);
  EXPECT_EQ(directory.totals().games, before.games);
  EXPECT_EQ(directory.totals().steps, before.steps);
  EXPECT_EQ(std::ssize(directory.nets()), before.nets);
}

TEST_F(Training, StaysWithinItsDiskLimit) {
  testing::internal::CaptureStderr();
  const TrainingReport report = train_with({{"disk-mb", "1"}, {"steps", "600"}});
  const std::string log = testing::internal::GetCapturedStderr();
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  EXPECT_LE(bytes, 1'000'000);
  const std::int64_t deleted = report.totals.nets - std::ssize(data::RunIndex(path, false).nets());
  EXPECT_GT(deleted, 0);
  EXPECT_THAT(log, HasSubstr("has reached disk-mb = 1;"));
  EXPECT_THAT(log, HasSubstr(" games and " + std::to_string(deleted) + " nets to stay within"));
}

TEST_F(Training, StopsAtANanLoss) {
  train_with();
  spy.loss = std::nan("");
  expect_refusal("the loss became NaN");
}

TEST_F(Training, NeverSavesAnExplodedWeight) {
  train_with();
  for (const float bias : {std::numeric_limits<float>::infinity(), std::nanf(""), 1e6F}) {
    spy.first_bias = bias;
    expect_refusal("current/stem.bias holds a NaN or has exploded");
  }
}

TEST_F(Training, NeverSavesAnExportThatDiffersFromTheTrainer) {
  train_with();
  spy.output = 0.5;
  expect_refusal("differs from the trainer's");
}

TEST_F(Training, RefusesAnotherBoardOrNet) {
  train_with();
  expect_refusal("size = 3x3, which cannot change", {{"size", "5"}});
  expect_refusal("channels = 8, which cannot change", {{"channels", "16"}});
}

TEST_F(Training, DoesNotRememberABookThatItCannotRead) {
  const std::int64_t steps = train_with().after.steps;
  expect_refusal("no such book", {{"book", path / "no such book"}});
  EXPECT_GE(train_with().after.steps, steps);
}

TEST_F(Training, RefusesACutOffNetOrCheckpoint) {
  train_with();
  for (const char* name : {"latest.safetensors", "checkpoint.safetensors"}) {
    std::filesystem::resize_file(path / name, file(name).size() - 100);
    expect_refusal((std::string(name) + ": it is cut off").c_str());
  }
}

TEST_F(Training, SetsAsideTheNetsThatAreNewerThanItsCheckpoint) {
  const RunState early = train_with().after;
  const std::string old = file("checkpoint.safetensors");
  const data::RunTotals later = train_with({{"steps", "60"}}).totals;
  const std::vector<data::NetEntry> nets = data::RunIndex(path, false).nets();
  write_file_atomically(path / "checkpoint.safetensors", old);

  const data::RunTotals resumed = train_with({{"steps", std::to_string(early.steps + 1)}}).totals;
  EXPECT_EQ(spy.steps.front(), early.steps);
  EXPECT_LT(resumed.steps, later.steps);
  const data::RunIndex index(path, false);
  EXPECT_EQ(index.chunks().front().first_game, 0);
  EXPECT_GE(resumed.games, later.games);
  for (const data::NetEntry& net : nets) {
    const bool is_later = net.number > early.net_number;
    EXPECT_EQ(std::filesystem::exists(path / "set-aside" / net.file().filename()), is_later);
    EXPECT_EQ(index.net(net.number).has_value(), !is_later);
  }
}

// Each part of the copy comes from one of three moments.
TEST_F(Training, ResumesFromACopyWhosePartsAreOfDifferentAges) {
  constexpr auto kWhole = std::filesystem::copy_options::recursive;
  for (int age = 0; age < 3; ++age) {
    train_with({{"steps", std::to_string(15 * (age + 1))}});
    std::filesystem::copy(path, scratch.path() / std::to_string(age), kWhole);
  }
  Random random(1);
  for (int copy = 0; copy < 20; ++copy) {
    path = scratch.path() / ("copy " + std::to_string(copy));
    make_directory(path);
    for (const char* part :
         {"checkpoint.safetensors", "latest.safetensors", "run.sqlite", "nets", "chunks"}) {
      const Path source = scratch.path() / std::to_string(random.below(3));
      std::filesystem::copy(source / part, path / part, kWhole);
    }
    const auto chunks = std::distance(std::filesystem::directory_iterator(path / "chunks"), {});
    data::RunDirectory directory(path);
    const RunState run = recover_checkpoint(directory).value().run;
    EXPECT_EQ(directory.nets().back().sha256, run.net);
    EXPECT_EQ(to_hex(sha256(file("latest.safetensors"))), run.net);
    EXPECT_EQ(directory.totals().steps, run.steps);
    EXPECT_EQ(std::ssize(directory.chunks()), chunks);
  }
}

TEST_F(Training, RefusesTheCheckpointOfAnotherRunWithTheSameSeed) {
  train_with({{"seed", "1"}});
  const Path other = scratch.path() / "other";
  train(other, settings_with({{"seed", "1"}, {"steps", "60"}}), spy);
  std::filesystem::copy(other / "checkpoint.safetensors", path,
                        std::filesystem::copy_options::overwrite_existing);
  expect_refusal("from another run");
}

TEST_F(Training, RefusesAnotherRunsNetOrCheckpoint) {
  train_with();
  const Path other = scratch.path() / "other";
  train(other, settings_with({{"steps", "60"}}), spy);
  constexpr auto kReplace = std::filesystem::copy_options::overwrite_existing;
  std::filesystem::copy(other / "latest.safetensors", path, kReplace);
  expect_refusal("is not this run's newest net");
  std::filesystem::copy(other / "checkpoint.safetensors", path, kReplace);
  expect_refusal("from another run");
}

TEST_F(Training, NeverStartsOverOnTopOfANet) {
  make_directory(path);
  write_file_atomically(path / "latest.safetensors", "somebody's");
  EXPECT_THAT([&] { train_with(); }, ThrowsMessage<Error>(HasSubstr("no checkpoint.safetensors")));
  EXPECT_EQ(file("latest.safetensors"), "somebody's");
}

TEST_F(Training, AWrongCallCreatesNothing) {
  EXPECT_THROW(train_with({{"fresh-per-batch", "17"}}), UsageError);
  EXPECT_FALSE(std::filesystem::exists(path));
}

Path sample_checkpoint(const std::string& version) {
  return KIAI_SOURCE_DIR "/tests/samples/checkpoint-" + version + ".safetensors";
}

TEST_F(Training, EveryStoredCheckpointGivesBackItsVeryNet) {
  for (const char* version : {"v2", "v2-gated", "v3", "v4"}) {
    path = scratch.path() / version;
    make_directory(path);
    std::filesystem::copy(sample_checkpoint(version), path / "checkpoint.safetensors");
    const RunState stored = read_checkpoint(sample_checkpoint(version)).run;
    data::RunDirectory directory(path);
    recover_checkpoint(directory);
    EXPECT_EQ(directory.totals().steps, stored.steps);
    EXPECT_EQ(to_hex(sha256(file("latest.safetensors"))), stored.net) << version;
    const net::NetShape shape =
        net::recognize_architecture(net::read_net(directory.latest_path())).shape;
    EXPECT_TRUE(shape.block_kinds == net_shape_of(stored).block_kinds) << version;
  }
}

TEST(Checkpoint, GatesOfTheFirstReleaseStayHardWhenItsCommandIsRepeated) {
  const RunState run = read_checkpoint(sample_checkpoint("v2-gated")).run;
  const Settings command{{"squeeze-excitation", "true"}, {"nested-bottlenecks", "true"}};
  EXPECT_EQ(with_remembered_settings(run, command).recipe().shape.kind_of_block(0).name,
            "nested-hard-se");
}

// The checkpoint is made to look as if kiai had not had the target when it was stored.
TEST_F(Training, GoesOnWhenATargetHasBeenAdded) {
  const RunState first = train_with().after;
  const net::FileFormat format{"kiai-checkpoint", 4};
  net::TensorFile stored = net::decode_safetensors(file("checkpoint.safetensors"), format);
  auto heads = nlohmann::json::parse(stored.text("heads"));
  const std::vector<HeadShape> now = heads_of(data::targets_for(*net::native::codec()));
  std::vector<HeadShape> earlier = now;
  const auto added = std::ranges::find(earlier, "next-policy", &HeadShape::name);
  heads.erase(added - earlier.begin());
  earlier.erase(added);
  change_heads(stored.tensors, now, earlier);
  stored.metadata["heads"] = heads.dump();
  std::ranges::fill(stored.tensors.at("momentum/head.spatial.bias").values, 7.0F);
  write_file_atomically(path / "checkpoint.safetensors", net::encode_safetensors(stored, format));

  train_with({{"steps", "60"}});
  EXPECT_EQ(spy.steps.front(), first.steps);
  const Checkpoint later = read_checkpoint(path / "checkpoint.safetensors");
  const std::vector<float>& moments = later.tensors.at("momentum/head.spatial.bias").values;
  EXPECT_THAT(std::vector(moments.begin(), moments.begin() + 4), testing::ElementsAre(7, 7, 0, 7));
}

TEST_F(Training, GrowsByAnotherKindOfBlockAndItsNetStartsAnotherRun) {
  train_with();
  const Settings mixed{{"blocks", "2"}, {"block-kinds", "residual,nested"}, {"steps", "40"}};
  expect_refusal("add --grow", mixed);
  expect_refusal("block-kinds = residual,", {{"squeeze-excitation", "true"}});
  Settings growing = mixed;
  growing["grow"] = "true";
  const Path net = train_with(growing).latest_net;
  const Settings started = with_shape_of_first_net(Settings{{"from", net.string()}}).chosen();
  EXPECT_EQ(started.at("block-kinds"), "residual,nested");
}

TEST_F(Training, ItsHistoryHasAColumnForEveryLoss) {
  train_with();
  EXPECT_THAT(file("history.csv"), HasSubstr("evaluations,policy_loss,value_loss,ownership_loss,"
                                             "score_loss,next_policy_loss,soft_policy_loss,"));
}

TEST_F(Training, ARepeatableRunRefusesWhatItCouldNotRepeat) {
  const Settings sound{{"repeatable", "true"}, {"seed", "1"}, {"steps", "1"}, {"size", "3"}};
  const auto refusal = [](const char* fix) {
    return ThrowsMessage<UsageError>(testing::AllOf(HasSubstr("a repeatable run"), HasSubstr(fix)));
  };
  store_rows(10, 10);
  const std::string games = path.string();
  path = scratch.path() / "new";
  for (const auto& [name, value, fix] :
       std::vector<std::array<const char*, 3>>{{"seed", "auto", "--seed"},
                                               {"steps", "none", "--steps"},
                                               {"minutes", "1", "minutes"},
                                               {"publish-seconds", "1", "publish-seconds"},
                                               {"backend", "cuda", "--backend cpu"},
                                               {"trainers", "2", "trainers"},
                                               {"gate", "sprt", "--gate none"},
                                               {"disk-mb", "100", "--disk-mb"},
                                               {"averaging", "swa", "--averaging"},
                                               {"outside", games.c_str(), "--outside-share"},
                                               {"book", "self", "--book"},
                                               {"resign-below", "0.1", "--false-resign-share"}}) {
    Settings settings = sound;
    settings[name] = value;
    EXPECT_THAT([&] { train(path, settings, spy); }, refusal(fix));
  }
  EXPECT_THAT([&] { prepare_for_workers(path, sound, spy); }, refusal("kiai train"));
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(RepeatableRecipe, DoesNotDependOnTheCores) {
  const RecipeRequest request{{"repeatable", "true"}};
  const Hardware large{.cores = 64};
  EXPECT_EQ(request.resolve(large).to_public_toml(), request.resolve({}).to_public_toml());
  EXPECT_EQ(request.resolve(large).learner_config(large).cpu_threads, 1);
}

TEST(Checkpoint, FormatVersionTwoOpens) {
  const Checkpoint sample =
      read_checkpoint(KIAI_SOURCE_DIR "/tests/samples/checkpoint-v2.safetensors");
  EXPECT_EQ(net_shape_of(sample.run).norm, net::NetShape::Norm::kFixup);
  EXPECT_EQ(sample.run.largest_board, (go::BoardSize{4, 4}));
  EXPECT_TRUE(sample.run.is_zero);
}

TEST(Checkpoint, FormatVersionThreeOpens) {
  const RunState run =
      read_checkpoint(KIAI_SOURCE_DIR "/tests/samples/checkpoint-v3.safetensors").run;
  EXPECT_EQ(std::ssize(run.lineage), run.net_number + 1);
  EXPECT_TRUE(descends_from(run, run.net));
}

TEST(DiskLimit, ThereIsNoneUnlessTheUserSetsOne) {
  EXPECT_EQ(Recipe::from({}).disk_mb, std::nullopt);
  EXPECT_EQ(Recipe::from(hosted_defaults()).disk_mb, std::nullopt);
}

TEST(DiskLimit, AVersionTwoCheckpointKeepsOnlyALimitThatWasNoDefault) {
  const ScratchDirectory scratch;
  const auto limit_of = [&](int version, const char* stored) {
    const std::string sample = read_file(
        KIAI_SOURCE_DIR "/tests/samples/checkpoint-v" + std::to_string(version) + ".safetensors",
        1 << 20);
    const net::FileFormat format{"kiai-checkpoint", version};
    net::TensorFile file = net::decode_safetensors(sample, format);
    auto run = nlohmann::json::parse(file.text("run"));
    if (stored != nullptr) run["settings"]["disk-mb"] = stored;
    file.metadata["run"] = run.dump();
    write_file_atomically(scratch.path() / "stored", net::encode_safetensors(file, format));
    return with_remembered_settings(read_checkpoint(scratch.path() / "stored").run, {})
        .recipe()
        .disk_mb;
  };
  EXPECT_EQ(limit_of(2, nullptr), std::nullopt);
  EXPECT_EQ(limit_of(2, "50000"), std::nullopt);
  EXPECT_EQ(limit_of(2, "4000"), 4000);
  EXPECT_EQ(limit_of(3, "50000"), 50'000);
}

TEST(Goal, TheSameCommandFinishesARunAndAnotherExtendsIt) {
  const RunState interrupted{.settings = {{"minutes", "5"}}, .seconds = 100, .goal_seconds = 300};
  EXPECT_EQ(goal_seconds(interrupted, {.minutes = 5}), 300);
  EXPECT_EQ(goal_seconds(interrupted, {.minutes = 1}), 160);
  EXPECT_EQ(goal_seconds({.settings = {{"minutes", "5"}}, .seconds = 301}, {.minutes = 5}), 601);
}

TEST(Goal, OnlyAnUnfinishedRunRemembersItsMinutes) {
  RunState run{.settings = {{"minutes", "30"}, {"threads", "9"}, {"gpus", "3"}},
               .seconds = 9,
               .goal_seconds = 1800};
  EXPECT_EQ(with_remembered_settings(run, {}).recipe().minutes, 30);
  EXPECT_EQ(with_remembered_settings(run, {}).recipe().threads, 0);
  EXPECT_EQ(with_remembered_settings(run, {}).recipe().backend.named_gpus, std::vector<int>());
  run.goal_seconds = 0;
  EXPECT_EQ(with_remembered_settings(run, {}).recipe().minutes, 5);
}

TEST(Recipe, DeepensTheSearchAndLowersTheRateOverARun) {
  Recipe recipe{.simulations = 32};
  recipe.complete_for({.plays_on_gpu = true, .learns_on_gpu = true, .cores = 16});
  EXPECT_EQ(recipe.shape, (net::NetShape{6, 64}));
  EXPECT_EQ(recipe.simulations_at(0.1), 8);
  EXPECT_EQ(recipe.simulations_at(0.4), 16);
  EXPECT_EQ(recipe.simulations_at(0.9), 32);
  EXPECT_NEAR(recipe.fresh_per_batch_at(0.1), 2 * recipe.fresh_per_batch_at(0.9), 1);
  EXPECT_FLOAT_EQ(recipe.learning_rate_scale(0, recipe.warmup_steps / 2 - 1), 0.5);
  EXPECT_FLOAT_EQ(recipe.learning_rate_scale(0.6, 10'000), 1);
  EXPECT_FLOAT_EQ(recipe.learning_rate_scale(1, 10'000), 0.05F);
}

TEST(Recipe, IsValidForEveryBoardAndMachine) {
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    for (const Hardware hardware : {Hardware{false, false, 1}, Hardware{false, false, 64},
                                    Hardware{true, false, 2}, Hardware{true, true, 2}}) {
      Recipe recipe{.selfplay = {.size = {side, side}}};
      EXPECT_NO_THROW(recipe.complete_for(hardware));
      EXPECT_GE(recipe.threads, 1);
    }
  }
}

}  // namespace
}  // namespace kiai::train
