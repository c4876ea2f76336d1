#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/active_stopwatch.h"
#include "cli/bench/bench.h"
#include "cli/trainer_process.h"
#include "cli/training/sample_rows.h"
#include "data/replay/row_deck.h"
#include "net/model/recognition.h"
#include "train/learner/parameters.h"
#include "train/team/team.h"
#include "train/trainee/own_net.h"
#include "train/training.h"

namespace kiai::cli {
namespace {

constexpr int kWarmupSteps = 5;
constexpr int kStepsBetweenWaits = 10;

struct Timing {
  double first_loss = 0;
  double last_loss = 0;
  double steps_per_second = 0;
  net::TensorMap warm_state;  // After the first steps. Only for comparing a team with one trainer.
};

// How far `state` is from `expected`, as a share of how far that is from `start`. It is of the
// group of parameters that fares worst, since the running statistics move the most and would hide
// others.
double gap_between(const std::vector<train::Parameter>& parameters, const net::TensorMap& state,
                   const net::TensorMap& expected, const net::TensorMap& start) {
  std::array<double, train::Parameter::kGroups> apart{};
  std::array<double, train::Parameter::kGroups> moved{};
  for (const train::Parameter& parameter : parameters) {
    const std::string name = "current/" + parameter.name;
    const std::vector<float>& values = state.at(name).values;
    const std::vector<float>& wanted = expected.at(name).values;
    const std::vector<float>& first = start.at(name).values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      apart[parameter.group] += std::pow(values[i] - wanted[i], 2);
      moved[parameter.group] += std::pow(first[i] - wanted[i], 2);
    }
  }
  double gap = 0;
  for (std::size_t group = 0; group < apart.size(); ++group) {
    if (std::isnan(apart[group])) return apart[group];
    if (moved[group] > 0) gap = std::max(gap, std::sqrt(apart[group] / moved[group]));
  }
  return gap;
}

net::TensorMap with_last_bits_changed(net::TensorMap state) {
  for (auto& [name, tensor] : state) {
    for (float& value : tensor.values) value = std::nextafter(value, 2 * value);
  }
  return state;
}

class BenchTrainCommand final : public BenchCommand {
 public:
  BenchTrainCommand() : BenchCommand(5) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add_or_auto("batch", recipe_.batch, 65'536, "Rows in a step");
    options.add_or_auto("trainers", recipe_.trainers, 64,
                        "Processes that share each batch; auto is one for each card");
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
    recipe_.backend = backend_config();
    recipe_.complete_for(hardware);
    if (is_compared_ && recipe_.trainers > 1) {
      throw UsageError("against-plain times one trainer; give --trainers 1");
    }

    const data::Rows rows = sample_rows(*backend, size(), 4 * recipe_.batch, recipe_.row_layout());
    train::LearnerConfig config = recipe_.learner_config(hardware);
    config.window_rows = rows.count();
    const std::vector<int> cards = recipe_.trainer_cards(hardware.learns_on_gpu);
    config.optimizer.accumulation = static_cast<int>(cards.size());
    config.cpu_threads = std::max(1, threads() / config.optimizer.accumulation);
    const net::TensorMap start = train::initial_state(config.shape, 1, size());
    const Timing timing = cards.size() > 1 ? time_team(learners, config, rows, start, cards)
                                           : time_steps(learners, config, rows, start, seconds());
    report("first_loss", timing.first_loss);
    report("last_loss", timing.last_loss);
    report("trainer",
           learners.library() + (hardware.learns_on_gpu ? " on the GPU" : " on the CPU"));
    report("batch", recipe_.batch);
    report("steps_per_second", timing.steps_per_second);
    report("samples_per_second", timing.steps_per_second * recipe_.batch);
    if (!is_compared_ || !config.is_fused) return;

    config.is_fused = false;
    const Timing plain = time_steps(learners, config, rows, start, seconds());
    report("plain_first_loss", plain.first_loss);
    report("plain_samples_per_second", plain.steps_per_second * recipe_.batch);
    report("times_plain", timing.steps_per_second / plain.steps_per_second);
  }

  // Also compares the team's weights with one trainer's, after the first steps.
  Timing time_team(train::LearnerFactory& learners, const train::LearnerConfig& alone,
                   const data::Rows& rows, const net::TensorMap& start,
                   const std::vector<int>& cards) {
    train::Team team({.cards = {cards.begin() + 1, cards.end()}}, alone, learners);
    const auto warm_state = [&](const train::LearnerConfig& config, const net::TensorMap& state) {
      return time_steps(learners, config, rows, state, 0).warm_state;
    };
    const net::TensorMap expected = warm_state(alone, start);
    const std::vector<train::Parameter> parameters = train::list_parameters(alone.shape, size());
    const auto gap_of = [&](const net::TensorMap& state) {
      return gap_between(parameters, state, expected, start);
    };
    train::LearnerConfig config = alone;
    ++config.seed;
    report("gap_by_other_batches", gap_of(warm_state(config, start)));
    report("gap_by_rounding", gap_of(warm_state(alone, with_last_bits_changed(start))));

    config = alone;
    config.team = &team;
    Timing timing = time_steps(learners, config, rows, start, seconds());
    report("gap_to_one_trainer", gap_of(timing.warm_state));
    report("trainers", team.size());
    report("collectives", team.library());
    std::int64_t weights = 0;
    for (const train::Parameter& parameter : parameters) weights += parameter.size();
    report("weight_bytes", weights * std::int64_t{sizeof(float)});
    report("row_bytes", alone.layout.row_bytes(size()));
    if (team.failures() > 0 || team.size() != std::ssize(cards)) fail("a trainer took no part");
    return timing;
  }

  Timing time_steps(train::LearnerFactory& learners, const train::LearnerConfig& config,
                    const data::Rows& rows, const net::TensorMap& start, double duration) const {
    const auto learner = learners.make(config, start);
    std::vector<train::Slot> slots(rows.count());
    for (std::int64_t row = 0; row < rows.count(); ++row) slots[row] = {row, size()};
    learner->store(rows, slots);

    data::RowDeck deck({0, rows.count()}, config.seed + 1);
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
    if (recipe_.trainers > 1) timing.warm_state = learner->state();
    if (duration == 0) return timing;
    const ActiveStopwatch clock;
    do {
      timing.last_loss = train_for(kStepsBetweenWaits);
    } while (clock.seconds() < duration);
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
