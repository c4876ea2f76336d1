#include <numeric>

#include "base/stopwatch.h"
#include "cli/bench_command.h"
#include "cli/sample_rows.h"
#include "cli/trainer_process.h"
#include "data/row_deck.h"
#include "net/recognition.h"
#include "train/parameters.h"
#include "train/training.h"

namespace kiai {
namespace {

constexpr int kWarmupSteps = 5;
constexpr int kStepsBetweenWaits = 10;

class BenchTrainCommand final : public BenchCommand {
 public:
  BenchTrainCommand() : BenchCommand(5) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("batch", recipe_.batch, {0, 65'536}, "Rows in a step; 0 suits the hardware");
  }

 private:
  // Whole steps on a net of the given one's shape: sampling, both passes, optimiser and averaging.
  void measure(const Invocation& invocation) override {
    LearnerFactory& learners = learners_or_hand_over(invocation);
    const std::unique_ptr<Backend> backend = open_backend(1);
    const Hardware hardware = describe_hardware(*backend, learners);
    recipe_.shape = recognize_architecture(open_net()).shape;
    recipe_.selfplay.size = size();
    recipe_.complete_for(hardware);

    const Rows rows = sample_rows(*backend, size(), 4 * recipe_.batch, recipe_.codec());
    LearnerConfig config = recipe_.learner_config(hardware);
    config.window_rows = rows.count();
    config.cpu_threads = threads();
    const auto learner = learners.make(config, initial_state(recipe_.shape, 1, size()));
    std::vector<std::int64_t> slots(rows.count());
    std::iota(slots.begin(), slots.end(), 0);
    learner->store(rows, slots);

    RowDeck deck({0, rows.count()}, 1);
    std::vector<std::int64_t> batch(recipe_.batch);
    std::int64_t steps = 0;
    const auto train_for = [&](int count) {
      for (int i = 0; i < count; ++i) {
        for (std::int64_t& row : batch) row = deck.draw();
        learner->train({{{size(), batch}}}, steps++, 1);
      }
      return learner->take_losses().total;
    };
    report("first_loss", train_for(kWarmupSteps));
    const Stopwatch clock;
    double loss = 0;
    do {
      loss = train_for(kStepsBetweenWaits);
    } while (clock.seconds() < seconds());
    const double steps_per_second = static_cast<double>(steps - kWarmupSteps) / clock.seconds();

    report("last_loss", loss);
    report("trainer",
           learners.library() + (hardware.learns_on_gpu ? " on the GPU" : " on the CPU"));
    report("batch", recipe_.batch);
    report("steps_per_second", steps_per_second);
    report("samples_per_second", steps_per_second * recipe_.batch);
  }

  Recipe recipe_;
};

}  // namespace

std::unique_ptr<Command> make_bench_train_command() {
  return std::make_unique<BenchTrainCommand>();
}

}  // namespace kiai
