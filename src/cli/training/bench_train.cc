#include <vector>

#include "base/active_stopwatch.h"
#include "cli/bench/bench.h"
#include "cli/trainer_process.h"
#include "cli/training/sample_rows.h"
#include "data/replay/row_deck.h"
#include "net/model/recognition.h"
#include "train/learner/parameters.h"
#include "train/training.h"

namespace kiai::cli {
namespace {

constexpr int kWarmupSteps = 5;
constexpr int kStepsBetweenWaits = 10;

struct Timing {
  double first_loss = 0;
  double last_loss = 0;
  double steps_per_second = 0;
};

class BenchTrainCommand final : public BenchCommand {
 public:
  BenchTrainCommand() : BenchCommand(5) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add_or_auto("batch", recipe_.batch, 65'536, "Rows in a step");
    options.add_flag("against-plain", is_compared_,
                     "On a GPU, also time LibTorch alone, without kiai's kernels and graphs");
  }

 private:
  bool times_backend() const override { return false; }

  // Whole steps on a net of the given one's shape: sampling, both passes, optimiser and averaging.
  void measure(const Invocation& invocation) override {
    train::LearnerFactory& learners = learners_or_hand_over(invocation);
    const std::unique_ptr<backend::Backend> backend = open_backend(1);
    const train::Hardware hardware = train::describe_hardware(*backend, learners);
    recipe_.shape = net::recognize_architecture(open_net()).shape;
    recipe_.selfplay.size = size();
    recipe_.complete_for(hardware);

    const data::Rows rows = sample_rows(*backend, size(), 4 * recipe_.batch, recipe_.row_layout());
    train::LearnerConfig config = recipe_.learner_config(hardware);
    config.window_rows = rows.count();
    config.card = backend_config().gpus().front();
    config.cpu_threads = threads();
    const Timing timing = time_steps(learners, config, rows);
    report("first_loss", timing.first_loss);
    report("last_loss", timing.last_loss);
    report("trainer",
           learners.library() + (hardware.learns_on_gpu ? " on the GPU" : " on the CPU"));
    report("batch", recipe_.batch);
    report("steps_per_second", timing.steps_per_second);
    report("samples_per_second", timing.steps_per_second * recipe_.batch);
    if (!is_compared_ || !config.is_fused) return;

    config.is_fused = false;
    const Timing plain = time_steps(learners, config, rows);
    report("plain_first_loss", plain.first_loss);
    report("plain_samples_per_second", plain.steps_per_second * recipe_.batch);
    report("times_plain", timing.steps_per_second / plain.steps_per_second);
  }

  Timing time_steps(train::LearnerFactory& learners, const train::LearnerConfig& config,
                    const data::Rows& rows) const {
    const auto learner = learners.make(config, train::initial_state(config.shape, 1, size()));
    std::vector<train::Slot> slots(rows.count());
    for (std::int64_t row = 0; row < rows.count(); ++row) slots[row] = {row, size()};
    learner->store(rows, slots);

    data::RowDeck deck({0, rows.count()}, 1);
    std::vector<train::Slot> batch(recipe_.batch);
    std::int64_t steps = 0;
    const auto train_for = [&](int count) {
      for (int i = 0; i < count; ++i) {
        for (train::Slot& slot : batch) slot = slots[deck.draw()];
        learner->train(batch, steps++, 1);
      }
      return learner->take_losses().total;
    };
    Timing timing{.first_loss = train_for(kWarmupSteps)};
    const ActiveStopwatch clock;
    do {
      timing.last_loss = train_for(kStepsBetweenWaits);
    } while (clock.seconds() < seconds());
    timing.steps_per_second = static_cast<double>(steps - kWarmupSteps) / clock.seconds();
    return timing;
  }

  bool is_compared_ = false;
  train::Recipe recipe_;
};

}  // namespace

std::unique_ptr<Command> make_bench_train_command() {
  return std::make_unique<BenchTrainCommand>();
}

}  // namespace kiai::cli
