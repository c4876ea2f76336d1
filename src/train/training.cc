#include "train/training.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/active_stopwatch.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "data/games/chunk_folder.h"
#include "go/notation.h"
#include "train/checkpoint/resume.h"
#include "train/checkpoint/rollback.h"
#include "train/loop/advice.h"
#include "train/loop/training_loop.h"
#include "train/players/local_players.h"
#include "train/players/volunteers.h"

namespace kiai::train {
namespace {

// Throws for what a run could not store or find.
Settings checked(Settings settings) {
  Recipe unused;
  Options options;
  unused.declare(options);
  settings = options.with_absolute_paths(std::move(settings));
  for (const auto& [name, value] : settings) toml_string(value);
  for (const Path& folder : Recipe::from(settings).replay.outside_folders())
    data::list_chunk_files(folder);
  return settings;
}

// A run, opened and brought in line with the settings, but not yet committed.
class TrainingSession {
 public:
  TrainingSession(const Path& path, const Settings& typed, LearnerFactory& learners, bool is_hosted,
                  data::RunDirectory::Part part)
      : learners_(learners),
        is_hosted_(is_hosted),
        given_(checked(typed)),
        backend_(backend::make_backend(Recipe::from(given_).backend)),
        hardware_(describe_hardware(*backend_, learners)) {
    // A wrong call should fail before it creates anything.
    if (!std::filesystem::exists(path / data::RunDirectory::kCheckpointName)) {
      given_ = with_shape_of_first_net(given_);
      settle_recipe(given_);
      check_given_book();
      if (!recipe_.first_net.empty()) first_checkpoint(recipe_, given_);
    }
    directory_.emplace(path, part);
    resume();
  }

  TrainingReport run() {
    // Before the commit, so that settings which do not fit this machine are not remembered.
    const std::unique_ptr<Learner> learner =
        learners_.make(recipe_.learner_config(hardware_), checkpoint_.tensors);
    commit(*directory_, checkpoint_);
    announce();
    std::unique_ptr<Players> players;
    if (is_hosted_) {
      players = std::make_unique<Volunteers>(*directory_, recipe_, checkpoint_);
    } else {
      players = std::make_unique<LocalPlayers>(*directory_, *backend_, recipe_, checkpoint_);
    }
    const RunState after =
        TrainingLoop(*directory_, *players, *learner, recipe_, checkpoint_, clock_).run();
    return {.before = checkpoint_.run,
            .after = after,
            .totals = directory_->totals(),
            .size = recipe_.selfplay.size,
            .latest_net = directory_->latest_path(),
            .finished = after.goal_seconds == 0,
            .is_rated = directory_->nets().back().rating.has_value()};
  }

 private:
  void settle_recipe(const Settings& settings) {
    recipe_ = Recipe::from(settings);
    recipe_.complete_for(hardware_);
    if (is_hosted_) plan_for(recipe_, 0, 0);
  }

  // A run remembers its settings, so a mistyped book must fail before they are stored.
  void check_given_book() const {
    const selfplay::SelfPlayParams& play = recipe_.selfplay;
    if (!given_.contains("book") || !play.start.book.is_folder()) return;
    for (const go::BoardSize size : play.sizes()) play.start.book.read_folder(size, play.rules, 0);
  }

  void resume() {
    std::optional<Checkpoint> stored = recover_checkpoint(*directory_);
    if (stored && is_rollback_ordered(directory_->path())) carry_out_rollback(*directory_, *stored);
    Settings settings = stored ? merge_settings(stored->run, given_) : given_;
    if (is_hosted_) settings.merge(hosted_defaults());
    settle_recipe(settings);
    if (stored) {
      check_given_book();
      checkpoint_ = std::move(*stored);
      RunState& run = checkpoint_.run;
      run.goal_seconds = goal_seconds(run, recipe_);
      const net::NetShape earlier_shape = net_shape_of(run);
      run.settings = settings;
      const std::string warning = warning_about_resuming(run, recipe_);
      if (!warning.empty()) log_line(warning);
      if (recipe_.shape != earlier_shape)
        grow(checkpoint_, earlier_shape, recipe_, directory_->next_net_number());
    } else {
      checkpoint_ = first_checkpoint(recipe_, settings);
    }
    go::BoardSize& largest = checkpoint_.run.largest_board;
    recipe_.largest_board = largest =
        std::ranges::max(recipe_.largest_board, largest, {}, &go::BoardSize::area);
  }

  void announce() const {
    const RunState& run = checkpoint_.run;
    const bool is_zero = recipe_.first_net.empty() && recipe_.replay.outside.empty();
    const std::string opening = run.steps > 0 ? fmt::format("Resuming at step {} on", run.steps)
                                : is_zero     ? "Learning from zero on"
                                              : "Learning on";
    std::vector<std::string> boards;
    std::ranges::transform(recipe_.selfplay.sizes(), std::back_inserter(boards),
                           go::format_board_size);
    log_line(fmt::format("{} {} with a net of {}x{}, for {}.", opening, fmt::join(boards, ", "),
                         recipe_.shape.blocks, recipe_.shape.channels,
                         format_duration(run.goal_seconds - run.seconds)));
    const backend::BackendInfo backend = backend_->info();
    const std::string players = is_hosted_ ? "the workers"
                                           : fmt::format("{} ({}), {} threads", backend.name,
                                                         backend.device, recipe_.threads);
    log_line(fmt::format("Self-play: {}. Training: {} on the {}, batch {}.", players,
                         learners_.library(), hardware_.learns_on_gpu ? "GPU" : "CPU",
                         recipe_.batch));
  }

  const ActiveStopwatch clock_;
  LearnerFactory& learners_;
  const bool is_hosted_;
  Settings given_;
  const std::unique_ptr<backend::Backend> backend_;
  const Hardware hardware_;
  Recipe recipe_;
  std::optional<data::RunDirectory> directory_;
  Checkpoint checkpoint_;
};

}  // namespace

// A week.
Settings hosted_defaults() { return {{"minutes", "10080"}}; }

Hardware describe_hardware(const backend::Backend& backend, const LearnerFactory& learners) {
  const bool gpu = backend.info().is_gpu;
  return {.plays_on_gpu = gpu, .learns_on_gpu = gpu && learners.has_gpu(), .cores = usable_cores()};
}

TrainingReport train(const Path& path, const Settings& typed, LearnerFactory& learners) {
  return TrainingSession(path, typed, learners, /*is_hosted=*/false,
                         data::RunDirectory::Part::kWhole)
      .run();
}

void prepare_for_workers(const Path& path, const Settings& typed, LearnerFactory& learners) {
  const TrainingSession trial(path, typed, learners, /*is_hosted=*/true,
                              data::RunDirectory::Part::kWhole);
}

void train_for_workers(const Path& path, const Settings& typed, LearnerFactory& learners) {
  // A purge or a rollback ends a session early.
  for (bool is_finished = false; !is_finished && !interrupted();) {
    is_finished =
        TrainingSession(path, typed, learners, /*is_hosted=*/true, data::RunDirectory::Part::kNets)
            .run()
            .finished;
  }
}

}  // namespace kiai::train
