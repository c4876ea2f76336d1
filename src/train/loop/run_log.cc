#include "train/loop/run_log.h"

#include <algorithm>
#include <utility>

namespace kiai::train {
namespace {

// On a GPU, a pass over so many rows takes less time than a step.
constexpr int kMostMeasuredRows = 1024;

// No more than a part of a step has, so that they fit the device's memory.
std::size_t measured_rows_for(const Recipe& recipe) {
  const int parts = std::max(recipe.optimizer.accumulation, recipe.trainers);
  return std::clamp(recipe.batch / parts, 1, kMostMeasuredRows);
}

std::vector<std::string> names_of(const data::NamedLosses& figures) {
  std::vector<std::string> names;
  for (const auto& figure : figures) names.push_back(figure.first);
  return names;
}

// With the names of the recipe's targets.
Losses unmeasured_losses(const Recipe& recipe) {
  Losses losses;
  for (const data::Target& target : data::targets_for(*recipe.codec())) {
    losses.by_name.emplace_back(target.name, 0);
  }
  return losses;
}

data::HistoryPoint history_point(const RunState& run) {
  return {run.seconds, run.goal_seconds, run.games, run.steps, run.samples, run.evaluations};
}

}  // namespace

RunLog::RunLog(const data::RunDirectory& directory, const Recipe& recipe, const RunState& start)
    : measured_rows_(measured_rows_for(recipe)),
      held_out_(unmeasured_losses(recipe)),
      history_(directory.path(), names_of(held_out_.by_name), names_of(measures())),
      tensorboard_(directory.folder(), history_point(start)) {}

void RunLog::measure_held_out(Learner& learner, std::span<const Slot> fresh) {
  // Before its first round, a learner may not have measured its norms or chosen its kernels.
  if (losses_.steps == 0 || fresh.empty() || !std::exchange(is_measure_due_, false)) return;
  // Always as many, since a GPU prepares anew for each size of batch.
  std::vector<Slot> rows(measured_rows_);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = fresh[i * fresh.size() / rows.size()];
  held_out_ = learner.held_out_losses(rows);
}

void RunLog::measure_entropy(Learner& learner, std::span<const Slot> rows) {
  measure_held_out(learner, rows);
  held_out_ = {.policy_entropy = held_out_.policy_entropy};
}

void RunLog::offer(const RunState& run) {
  if (history_.is_due(history_point(run))) add_point(run);
}

void RunLog::add_last_point(const RunState& run) {
  if (run.seconds > written_seconds_ && losses_.steps > 0) add_point(run);
}

void RunLog::add_point(const RunState& run) {
  data::HistoryPoint point = history_point(run);
  point.losses = losses_.by_name;
  point.measures = measures();
  history_.add(point);
  tensorboard_.add(point);
  written_seconds_ = run.seconds;
  is_measure_due_ = true;
}

data::NamedLosses RunLog::measures() const {
  const std::string held_out(data::kHeldOutPrefix);
  data::NamedLosses measures{{data::kTotalLossName, losses_.total},
                             {"learning-rate", learning_rate_},
                             {"gradient-norm", losses_.gradient_norm},
                             {"policy-entropy", held_out_.policy_entropy},
                             {held_out + data::kTotalLossName, held_out_.total}};
  for (const auto& [name, loss] : held_out_.by_name) measures.emplace_back(held_out + name, loss);
  return measures;
}

}  // namespace kiai::train
