// A leader and its assistants against one trainer. Here the assistants are threads.
#include <gmock/gmock.h>

#include <thread>

#include "base/io/scratch_directory.h"
#include "base/options/config_file.h"
#include "torch/trial.h"
#include "train/recipe/request.h"
#include "train/team/team.h"

namespace kiai {
namespace {

struct TeamCase {
  const char* name;
  int trainers;
  int batch;
  Settings settings;
  bool mixes_boards = false;
  bool loses_assistants = false;  // After two of the steps.

  friend std::ostream& operator<<(std::ostream& out, const TeamCase& given) {
    return out << given.name;
  }
};

void assist_until_parted(const train::Ticket& ticket, std::atomic<int>& welcomed) {
  const auto learners = train::make_torch_learner_factory();
  train::LearnerConfig config;
  train::Link link = train::Link::connect(ticket.address);
  link.send(train::Hello::of(ticket.key, *learners, config).message());
  train::accept_welcome(link.receive(Seconds(60)).value_or(train::Message{""}), config);
  ++welcomed;
  EXPECT_THROW(learners->assist(config, link), train::TeamError);
}

class TeamOfTrainers : public testing::TestWithParam<TeamCase> {};

TEST_P(TeamOfTrainers, GivesTheStateAndLossesOfOne) {
  const TeamCase& given = GetParam();
  const auto learners = train::make_torch_learner_factory();
  if (!learners->has_c10d()) GTEST_SKIP() << "this LibTorch has no c10d";
  train::RecipeRequest request(given.settings);
  request.fill({{"blocks", "1"}, {"channels", "8"}, {"optimizer", "sgd"}, {"size", "5"}});
  const train::Recipe recipe = request.resolve({});
  test::Trial trial{recipe.shape, recipe.optimizer, {5, 5}};
  const net::TensorMap start = trial.opinionated();
  train::LearnerConfig config = recipe.learner_config({});
  const data::Rows rows = trial.rows(given.batch);
  if (given.mixes_boards) trial.size = {4, 3};
  const data::Rows more_rows = trial.rows(given.batch);
  config.window_rows = rows.count() + more_rows.count();

  const auto train_with = [&](train::Team* team) {
    config.team = team;
    const auto learner = learners->make(config, start);
    std::vector<train::Slot> batch = test::store(*learner, rows);
    const std::vector<train::Slot> more = test::store(*learner, more_rows, rows.count());
    batch.resize(given.batch);
    for (int row = 0; row < given.batch; row += 3) batch[row] = more[row];
    for (int step = 0; step < 4; ++step) {
      // An assistant leaves when it is told nonsense, which here is in the middle of a step.
      if (team != nullptr && given.loses_assistants && step == 2) team->links()[0].send({"step"});
      learner->train(batch, step, 1);
    }
    return std::pair(learner->state(), learner->take_losses().total);
  };
  const auto [expected, expected_loss] = train_with(nullptr);

  const ScratchDirectory scratch;
  const Path ticket = scratch.path() / "ticket";
  std::atomic<int> welcomed = 0;
  std::vector<std::jthread> assistants;
  train::Team team({.address = "127.0.0.1:0", .ticket_file = ticket}, config, *learners);
  for (int i = 1; i < given.trainers; ++i) {
    assistants.emplace_back(assist_until_parted, train::Ticket::read(ticket), std::ref(welcomed));
  }
  while (welcomed < given.trainers - 1) std::this_thread::sleep_for(Seconds(0.001));
  const auto [state, loss] = train_with(&team);

  EXPECT_EQ(team.size(), given.loses_assistants ? 1 : given.trainers);
  EXPECT_EQ(team.failures(), given.loses_assistants ? 1 : 0);
  EXPECT_NEAR(loss, expected_loss, 1e-5 * expected_loss);
  for (const auto& [name, tensor] : expected) {
    EXPECT_LT(test::relative_distance(state.at(name), tensor), 1e-3) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(
    gloo, TeamOfTrainers,
    testing::Values(TeamCase{"Muon", 2, 16, {{"accumulation", "2"}, {"optimizer", "muon"}}},
                    TeamCase{"UnevenParts", 3, 23, {{"accumulation", "6"}}},
                    TeamCase{"FewerRowsThanTrainers", 3, 2, {{"accumulation", "3"}}},
                    TeamCase{"MixedBoards", 2, 15, {{"accumulation", "2"}}, true},
                    TeamCase{"Renorm", 2, 16, {{"accumulation", "4"}, {"norm", "renorm"}}},
                    TeamCase{"Fixup", 2, 16, {{"norm", "fixup"}, {"extended-net", "true"}}},
                    TeamCase{
                        "LeelaZero", 2, 16, {{"preset", "leela-zero"}, {"snapshot-steps", "2"}}},
                    TeamCase{"OneOfThreeLeaves", 3, 18, {{"accumulation", "3"}}, false, true}));

TEST(TrainersCards, AreEachCardOnceOrAsManyAsAsked) {
  const auto cards = [](const Settings& settings, bool on_gpu) {
    return train::Recipe::from(settings).trainer_cards(on_gpu);
  };
  EXPECT_THAT(cards({{"gpus", "3,1,3,0"}}, true), testing::ElementsAre(3, 1, 0));
  EXPECT_THAT(cards({{"gpus", "3,1"}}, false), testing::ElementsAre(3));
  EXPECT_THAT(cards({{"gpus", "3,1"}, {"trainers", "1"}}, true), testing::ElementsAre(3));
  EXPECT_THAT(cards({{"gpus", "3,1"}, {"trainers", "3"}}, true), testing::ElementsAre(3, 1, 3));
}

TEST(Trainers, AreOneForEachCardOnlyWithNcclAndStayOutOfAPublishedRecipe) {
  for (const bool has_nccl : {false, true}) {
    train::Recipe recipe = train::Recipe::from({{"gpus", "0,1"}});
    recipe.complete_for({.plays_on_gpu = true, .learns_on_gpu = true, .has_nccl = has_nccl});
    EXPECT_EQ(recipe.trainers, has_nccl ? 2 : 1);
    EXPECT_EQ(train::Recipe::from(parse_config(recipe.to_public_toml())).trainers,
              train::kAutomatic);
  }
}

}  // namespace
}  // namespace kiai
