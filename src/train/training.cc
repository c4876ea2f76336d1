#include "train/training.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <tuple>
#include <utility>

#include "base/log.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "data/games/chunk_folder.h"
#include "go/notation.h"
#include "net/model/named_nets.h"
#include "train/checkpoint/resume.h"
#include "train/checkpoint/rollback.h"
#include "train/loop/advice.h"
#include "train/loop/training_loop.h"
#include "train/players/local_players.h"
#include "train/players/repeatable_players.h"
#include "train/players/volunteers.h"
#include "train/recipe/repeatable.h"
#include "train/trainee/custom_net.h"
#include "train/trainee/own_net.h"

namespace kiai::train {
namespace {

// Throws for a path that a run could not store or find.
RecipeRequest with_checked_paths(RecipeRequest request) {
  request.make_paths_absolute();
  const Recipe recipe = request.recipe();
  std::ignore = recipe.to_toml();
  for (const Path& folder : recipe.replay.outside_folders()) data::list_chunk_files(folder);
  return request;
}

void require_hostable(const Recipe& recipe) {
  if (recipe.has_teacher()) {
    throw UsageError(
        "a hosted run cannot have a teacher; use kiai train, or go on without it by --teacher "
        "none");
  }
  if (recipe.selfplay.has_local_methods()) {
    throw UsageError(
        "audits cannot check careless moves, so a hosted run cannot have weak-share, ladder-share "
        "or close-share; use kiai train");
  }
}

// Those that get games.
std::string boards_of(const Recipe& recipe) {
  std::vector<std::string> boards;
  for (const auto& [size, share] : recipe.selfplay.mix.with(recipe.selfplay.size)) {
    if (share > 0) boards.push_back(go::format_board_size(size));
  }
  return fmt::format("{}", fmt::join(boards, ", "));
}

std::string opening_line(const RunState& run, const Recipe& recipe) {
  const bool is_zero = run.is_zero && recipe.first_net.empty() && recipe.replay.outside.empty() &&
                       !recipe.has_teacher();
  const std::string opening = run.steps > 0 ? fmt::format("Resuming at step {} on", run.steps)
                              : is_zero     ? "Learning from zero on"
                                            : "Learning on";
  const std::string boards = run.plan.stage.small_board > 0
                                 ? go::format_board_size(recipe.selfplay.size)
                                 : boards_of(recipe);
  const std::string end = recipe.is_repeatable
                              ? fmt::format("repeatably until step {}", *recipe.steps)
                              : "for " + format_duration(run.goal_seconds - run.seconds);
  return fmt::format("{} {} with {}, {}.", opening, boards, recipe.describe_model(), end);
}

// One stretch of training. The constructor opens the run and resolves its recipe, but commits
// nothing.
class TrainingSession {
 public:
  TrainingSession(const Path& path, const RecipeRequest& request, Trainee& trainee, bool is_hosted,
                  data::RunDirectory::Part part)
      : trainee_(trainee),
        is_hosted_(is_hosted),
        request_(with_checked_paths(trainee.adapt(request))) {
    // A wrong call should fail before it creates anything.
    const bool is_new = !std::filesystem::exists(path / data::RunDirectory::kCheckpointName);
    if (is_new) start();
    directory_.emplace(path, part);
    if (std::optional<Checkpoint> stored = recover_checkpoint(*directory_)) {
      resume(std::move(*stored));
    } else if (!is_new) {
      start();  // The checkpoint went before the directory was locked.
    }
    clock_.earlier_seconds = checkpoint_.run.seconds;
  }

  TrainingReport run() {
    const RunState before = checkpoint_.run;
    TrainingLoop::End end = train_stage([this] { announce(); });
    while (end.next_stage) {
      checkpoint_ = std::move(end.published);
      enter(*end.next_stage);
      end = train_stage([this] { announce_stage(); });
    }
    return {.before = before,
            .after = end.run,
            .totals = directory_->totals(),
            .size = recipe_.selfplay.size,
            .latest_net = directory_->latest_path(),
            .finished = end.run.goal_seconds == 0,
            .is_rated = directory_->nets().back().rating.has_value()};
  }

 private:
  TrainingLoop::End train_stage(const std::function<void()>& announce) {
    go::BoardSize& largest = checkpoint_.run.largest_board;
    recipe_.largest_board = largest =
        std::ranges::max(recipe_.largest_board, largest, {}, &go::BoardSize::area);
    // Before the commit, so that settings which do not fit this machine are not remembered.
    const StageLearner learner =
        trainee_.begin_stage(recipe_, hardware_, checkpoint_, directory_->path());
    commit(*directory_, checkpoint_);
    announce();
    const std::unique_ptr<Players> players = make_players();
    return TrainingLoop(*directory_, *players, learner, *plan_, recipe_, checkpoint_, clock_).run();
  }

  std::unique_ptr<Players> make_players() {
    if (is_hosted_) return std::make_unique<Volunteers>(*directory_, recipe_, checkpoint_);
    import_hosted_matches(directory_->path());
    if (recipe_.is_repeatable) {
      return std::make_unique<RepeatablePlayers>(*directory_, *backend_, recipe_, checkpoint_,
                                                 teacher_.get());
    }
    return std::make_unique<LocalPlayers>(*directory_, self_play_backend(), *backend_, recipe_,
                                          checkpoint_, teacher_.get(), trainee_.net_loader());
  }

  // Ratings and a teacher's labels keep the usual precision.
  backend::Backend& self_play_backend() {
    if (!recipe_.plays_in_int8 || backend_->info().name != "cuda") return *backend_;
    backend::BackendConfig config = recipe_.backend;
    config.is_for_self_play = true;
    if (!int8_backend_) int8_backend_ = backend::make_backend(config);
    return *int8_backend_;
  }

  // `request` has all that the run is to remember.
  void make_plan(RecipeRequest request, const std::optional<net::Net>& teacher) {
    const Recipe asked = request.recipe();
    if (asked.is_repeatable) require_repeatable(asked, request_, is_hosted_);
    if (is_hosted_) {
      require_hostable(asked);
      request.fill(hosted_defaults());
    }
    if (!backend_) backend_ = backend::make_backend(asked.backend);
    hardware_ = trainee_.hardware_with(*backend_);
    plan_.emplace(request, hardware_);
    recipe_ = request.resolve(hardware_);
    teacher_ = teacher ? std::make_unique<selfplay::Teacher>(
                             backend::Model::load(*backend_, *teacher),
                             net::digest_of_net(recipe_.teacher, *teacher), recipe_.threads)
                       : nullptr;
    if (is_hosted_) plan_for(recipe_, 0, 0);
    check_given_book();
  }

  // Also describes it to `request`, whose defaults depend on it.
  static std::optional<net::Net> read_teacher(RecipeRequest& request) {
    const Recipe recipe = request.recipe();
    if (!recipe.has_teacher()) return std::nullopt;
    try {
      net::Net teacher = net::load_named_net(recipe.teacher);
      request.describe_teacher(teacher.codec->traits());
      return teacher;
    } catch (const Error& error) {
      throw Error(fmt::format("{}. That net is the teacher; give another, or --teacher none",
                              error.what()));
    }
  }

  // A run remembers its settings, so a mistyped book must fail before they are stored.
  void check_given_book() const {
    const selfplay::SelfPlayParams& play = recipe_.selfplay;
    if (!request_.has("book") || !play.start.book.is_folder()) return;
    for (const go::BoardSize size : play.sizes()) play.start.book.read_folder(size, play.rules, 0);
  }

  void start() {
    RecipeRequest request = request_;
    const std::optional<net::Net> teacher = read_teacher(request);
    make_plan(with_shape_of_first_net(request), teacher);
    const PlanState state = plan_->first_state();
    recipe_ = plan_->recipe_for(state);
    checkpoint_ = trainee_.start(recipe_, plan_->request_for(state));
    checkpoint_.run.plan = state;
    // Later stages start from what the run remembers, as they would after a resume.
    plan_.emplace(with_remembered_settings(checkpoint_.run, plan_->request_for(state)), hardware_);
  }

  void resume(Checkpoint stored) {
    trainee_.resume(stored);
    if (is_rollback_ordered(directory_->path())) carry_out_rollback(*directory_, stored);
    RecipeRequest request = with_remembered_settings(stored.run, request_);
    const std::optional<net::Net> teacher = read_teacher(request);
    make_plan(request, teacher);
    checkpoint_ = std::move(stored);
    RunState& run = checkpoint_.run;
    set_goal(run, recipe_);
    yield_net_to(request_, run.plan);
    enter(plan_->stage_at(run.plan, progress_of(run, recipe_)));
    const std::string warning = warning_about_resuming(run, recipe_);
    if (!warning.empty()) log_line(warning);
  }

  // Sets the recipe, and brings the checkpoint into line with it.
  void enter(Stage stage) {
    RunState& run = checkpoint_.run;
    if (std::exchange(run.plan.stage, stage).small_board != stage.small_board) {
      const data::RunTotals totals = directory_->totals();
      // A few rounds wait from the old board. More come from a run that had got further, as when
      // an older checkpoint is restored, and those may well be of use.
      constexpr int kMostRoundsUnderWay = 6;
      const bool skips_backlog =
          totals.rows - run.rows <= kMostRoundsUnderWay * recipe_.largest_round();
      run.plan.first_game = skips_backlog ? totals.games : run.games;
      run.plan.first_row = skips_backlog ? totals.rows : run.rows;
      run.cold_start_step = run.steps;
    }
    const net::NetShape earlier_shape = net_shape_of(run);
    recipe_ = plan_->recipe_for(run.plan);
    run.settings = plan_->request_for(run.plan).chosen();
    if (recipe_.shape != earlier_shape) {
      grow(checkpoint_, earlier_shape, recipe_, directory_->next_net_number());
    }
  }

  void announce() const {
    const backend::BackendInfo backend = backend_->info();
    const std::string players = is_hosted_ ? "the workers"
                                           : fmt::format("{} ({}), {} threads", backend.name,
                                                         backend.device, recipe_.threads);
    log_line(opening_line(checkpoint_.run, recipe_));
    if (teacher_) {
      const net::NetTraits traits = teacher_->model().codec->traits();
      const char* lack = !traits.has_score
                             ? " It has no score or ownership; games' ends give those."
                         : !traits.has_ownership ? " It has no ownership; games' ends give that."
                                                 : "";
      log_line(fmt::format("Teacher: {}.{}", terminal_text(recipe_.teacher), lack));
    }
    log_line(fmt::format("Self-play: {}. Training: {} on the {}, batch {}.", players,
                         trainee_.library(), hardware_.learns_on_gpu ? "GPU" : "CPU",
                         recipe_.batch));
    if (hardware_.learns_on_gpu && !hardware_.has_nccl && recipe_.backend.gpus().size() > 1 &&
        recipe_.trainers == 1 && !recipe_.custom) {
      log_line(
          "Only the first card trains, as training on several needs CUDA and a build with NCCL.");
    }
    const RunState& run = checkpoint_.run;
    for (const std::string& line : plan_->describe(run.plan, run.goal_seconds)) log_line(line);
  }

  void announce_stage() const {
    log_line(fmt::format("From {} on {}, with {} and {} simulations.",
                         format_duration(clock_.seconds()), boards_of(recipe_),
                         recipe_.describe_model(), recipe_.simulations));
  }

  RunClock clock_;
  Trainee& trainee_;
  const bool is_hosted_;
  const RecipeRequest request_;
  std::unique_ptr<backend::Backend> backend_;
  std::unique_ptr<backend::Backend> int8_backend_;  // Null until self-play needs it.
  Hardware hardware_;
  std::optional<Plan> plan_;
  Recipe recipe_;                               // Of the stage.
  std::unique_ptr<selfplay::Teacher> teacher_;  // Null for none.
  std::optional<data::RunDirectory> directory_;
  Checkpoint checkpoint_;
};

}  // namespace

// A week.
Settings hosted_defaults() { return {{"minutes", "10080"}}; }

TrainingReport train(const Path& path, const RecipeRequest& request, LearnerFactory& learners) {
  OwnNet net(learners);
  return TrainingSession(path, request, net, /*is_hosted=*/false, data::RunDirectory::Part::kWhole)
      .run();
}

TrainingReport train(const Path& path, const RecipeRequest& request, CustomModel& model) {
  CustomNet net(model);
  return TrainingSession(path, request, net, /*is_hosted=*/false, data::RunDirectory::Part::kWhole)
      .run();
}

void prepare_for_workers(const Path& path, const RecipeRequest& request, LearnerFactory& learners) {
  OwnNet net(learners);
  const TrainingSession unused(path, request, net, /*is_hosted=*/true,
                               data::RunDirectory::Part::kWhole);
}

TrainingReport train_for_workers(const Path& path, const RecipeRequest& request,
                                 LearnerFactory& learners) {
  OwnNet net(learners);
  const auto run_session = [&] {
    return TrainingSession(path, request, net, /*is_hosted=*/true, data::RunDirectory::Part::kNets)
        .run();
  };
  TrainingReport report = run_session();
  const RunState before = report.before;
  // A purge or a rollback ends a session early.
  while (!report.finished && !interrupted()) report = run_session();
  report.before = before;
  return report;
}

}  // namespace kiai::train
