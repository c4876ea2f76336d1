#include "train/trainee/own_net.h"

#include <fmt/format.h>

#include <utility>

#include "base/os/system.h"
#include "base/text/utf8.h"
#include "train/checkpoint/export_check.h"
#include "train/checkpoint/resume.h"
#include "train/learner/parameters.h"

namespace kiai::train {
namespace {

void save_own_net(const Learner& learner, const Recipe& recipe, Checkpoint& checkpoint) {
  checkpoint.tensors = learner.state();
  try {
    validate_state(recipe.shape, checkpoint.tensors, recipe.selfplay.size);
    export_net(checkpoint);
  } catch (const Error& error) {
    throw Divergence(error.what());
  }
  // Checks and plays the very bytes that go to disk, so that a game's net hash is true.
  check_export(net::decode_net(checkpoint.net_file).graph, learner, recipe.selfplay.size,
               *recipe.codec());
}

}  // namespace

Hardware describe_hardware(const backend::Backend& backend, const LearnerFactory& learners) {
  const bool plays_on_gpu = backend.info().is_gpu;
  const bool learns_on_gpu = plays_on_gpu && learners.has_gpu();
  return {.plays_on_gpu = plays_on_gpu,
          .learns_on_gpu = learns_on_gpu,
          .cores = usable_cores(),
          // OpenCL numbers the cards in its own way.
          .has_nccl = learns_on_gpu && backend.info().name == "cuda" &&
                      learners.nccl_card({.on_gpu = true}).has_value()};
}

Checkpoint OwnNet::start(Recipe& recipe, const RecipeRequest& request) {
  return first_checkpoint(recipe, request);
}

void OwnNet::resume(const Checkpoint& stored) {
  if (stored.run.custom_model.empty()) return;
  throw UsageError(
      fmt::format("this run trains the Python model {}; go on with the script that began it",
                  terminal_text(stored.run.custom_model)));
}

StageLearner OwnNet::begin_stage(const Recipe& recipe, const Hardware& hardware,
                                 const Checkpoint& start, const Path& directory) {
  StageLearner stage;
  LearnerConfig config = recipe.learner_config(hardware);
  const std::vector<int> cards = recipe.trainer_cards(hardware.learns_on_gpu);
  const TeamConfig team{.cards = {cards.begin() + 1, cards.end()},
                        .address = recipe.trainer_address,
                        .ticket_file = directory / Ticket::kFileName};
  if (!team.address.empty() || !team.cards.empty()) {
    stage.team = std::make_unique<Team>(team, config, learners_);
  }
  config.team = stage.team.get();
  std::unique_ptr<Learner> learner = learners_.make(config, start.tensors);
  stage.save = [&learner = *learner, &recipe](Checkpoint& checkpoint) {
    save_own_net(learner, recipe, checkpoint);
  };
  stage.learner = std::move(learner);
  return stage;
}

}  // namespace kiai::train
