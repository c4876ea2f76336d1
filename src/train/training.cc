#include "train/training.h"

#include <fmt/core.h>

#include "base/config_file.h"
#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "data/chunk_folder.h"
#include "go/notation.h"
#include "train/advice.h"
#include "train/resume.h"
#include "train/training_loop.h"

namespace kiai {
namespace {

// Throws for what a run could not store or find.
Settings checked(Settings settings) {
  if (settings.contains("outside"))
    settings["outside"] = Recipe::from(settings).replay.absolute_outside();
  for (const char* name : {"from", "book"}) {
    const auto path = settings.find(name);
    if (path == settings.end() || path->second.empty()) continue;
    if (path->first == "book" && (path->second == "none" || path->second == "self")) continue;
    path->second = std::filesystem::absolute(path->second).lexically_normal().string();
  }
  for (const auto& [name, value] : settings) toml_string(value);
  for (const Path& folder : Recipe::from(settings).replay.outside_folders())
    list_chunk_files(folder);
  return settings;
}

void announce(const RunState& run, const Recipe& recipe, const BackendInfo& backend,
              const Hardware& hardware, const LearnerFactory& learners) {
  log_line(fmt::format("{} {} with a {}x{} net, for {}.",
                       run.steps > 0 ? fmt::format("Resuming at step {} on", run.steps)
                       : recipe.first_net.empty() && recipe.replay.outside.empty()
                           ? "Learning from zero on"
                           : "Learning on",
                       format_board_size(recipe.selfplay.size), recipe.shape.blocks,
                       recipe.shape.channels, format_duration(run.goal_seconds - run.seconds)));
  log_line(fmt::format("Self-play: {} ({}), {} threads. Training: {} on the {}, batch {}.",
                       backend.name, backend.device, recipe.threads, learners.library(),
                       hardware.learns_on_gpu ? "GPU" : "CPU", recipe.batch));
}

}  // namespace

Hardware describe_hardware(const Backend& backend, const LearnerFactory& learners) {
  const bool gpu = backend.info().is_gpu;
  return {.plays_on_gpu = gpu, .learns_on_gpu = gpu && learners.has_gpu(), .cores = usable_cores()};
}

TrainingReport train(const Path& path, const Settings& typed, LearnerFactory& learners) {
  const Stopwatch clock;
  Settings given = checked(typed);
  const std::unique_ptr<Backend> backend = make_backend(Recipe::from(given).backend);
  const Hardware hardware = describe_hardware(*backend, learners);
  // A wrong call should fail before it creates anything.
  if (!std::filesystem::exists(path / RunDirectory::kCheckpointName)) {
    given = with_shape_of_first_net(given);
    Recipe trial = Recipe::from(given);
    trial.complete_for(hardware);
    if (!trial.first_net.empty()) first_checkpoint(trial, given);
  }

  RunDirectory directory(path);
  std::optional<Checkpoint> checkpoint = recover_checkpoint(directory);
  const Settings settings = checkpoint ? merge_settings(checkpoint->run, given) : given;
  Recipe recipe = Recipe::from(settings);
  recipe.complete_for(hardware);

  if (checkpoint) {
    checkpoint->run.goal_seconds = goal_seconds(checkpoint->run, recipe);
    const NetShape earlier_shape = net_shape_of(checkpoint->run);
    checkpoint->run.settings = settings;
    const std::string warning = warning_about_resuming(checkpoint->run, recipe);
    if (!warning.empty()) log_line(warning);
    if (recipe.shape != earlier_shape) grow(*checkpoint, earlier_shape, recipe);
  } else {
    checkpoint = first_checkpoint(recipe, settings);
  }
  BoardSize& largest = checkpoint->run.largest_board;
  recipe.largest_board = largest =
      std::ranges::max(recipe.largest_board, largest, {}, &BoardSize::area);
  // Before the commit, so that settings which do not fit this machine are not remembered.
  const std::unique_ptr<Learner> learner =
      learners.make(recipe.learner_config(hardware), checkpoint->tensors);
  commit(directory, *checkpoint);
  announce(checkpoint->run, recipe, backend->info(), hardware, learners);

  const RunState after =
      TrainingLoop(directory, *backend, *learner, recipe, *checkpoint, clock).run();
  return {.before = checkpoint->run,
          .after = after,
          .totals = directory.totals(),
          .size = recipe.selfplay.size,
          .latest_net = directory.latest_path(),
          .finished = after.goal_seconds == 0,
          .is_rated = directory.nets().back().rating.has_value()};
}

}  // namespace kiai
