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

// A custom model's are not known before it reports them.
std::vector<std::string> expected_losses(const Recipe& recipe) {
  std::vector<std::string> names;
  if (recipe.custom) return names;
  for (const data::Target& target : data::targets_for(*recipe.codec())) {
    names.emplace_back(target.name);
  }
  return names;
}

data::HistoryPoint history_point(const RunState& run) {
  return {run.seconds, run.goal_seconds, run.games, run.steps, run.samples, run.evaluations};
}

}  // namespace

RunLog::RunLog(const data::RunDirectory& directory, const Recipe& recipe, const RunState& start)
    : directory_(directory.path()),
      measured_rows_(measured_rows_for(recipe)),
      loss_names_(expected_losses(recipe)),
      tensorboard_(directory.folder(), history_point(start)) {
  open_history({});
}

void RunLog::measure_held_out(BatchLearner& learner, std::span<const Slot> fresh) {
  // Before its first round, a learner may not have measured its norms or chosen its kernels.
  if (losses_.steps == 0 || fresh.empty() || !std::exchange(is_measure_due_, false)) return;
  // Always as many, since a GPU prepares anew for each size of batch.
  std::vector<Slot> rows(measured_rows_);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = fresh[i * fresh.size() / rows.size()];
  held_out_ = learner.held_out_losses(rows);
}

void RunLog::measure_entropy(BatchLearner& learner, std::span<const Slot> rows) {
  measure_held_out(learner, rows);
  held_out_ = {.policy_entropy = held_out_.policy_entropy};
}

void RunLog::offer(const RunState& run) {
  if (history_->is_due(history_point(run))) add_point(run);
}

void RunLog::add_last_point(const RunState& run) {
  if (run.seconds > written_seconds_ && losses_.steps > 0) add_point(run);
}

void RunLog::add_point(const RunState& run) {
  data::HistoryPoint point = history_point(run);
  point.losses = losses_.by_name;
  open_history(point.losses);
  point.measures = measures();
  history_->add(point);
  tensorboard_.add(point);
  written_seconds_ = run.seconds;
  is_measure_due_ = true;
}

// Again, if it lacks a column for one of these.
void RunLog::open_history(const data::NamedLosses& losses) {
  const std::size_t known = loss_names_.size();
  for (const auto& [name, loss] : losses) {
    if (std::ranges::count(loss_names_, name) == 0) loss_names_.push_back(name);
  }
  if (history_ && loss_names_.size() == known) return;
  std::vector<std::string> measure_names;
  for (const auto& [name, measure] : measures()) measure_names.push_back(name);
  history_.emplace(directory_, loss_names_, measure_names);
}

data::NamedLosses RunLog::measures() const {
  const std::string held_out(data::kHeldOutPrefix);
  data::NamedLosses measures{{data::kTotalLossName, losses_.total},
                             {"learning-rate", learning_rate_},
                             {"gradient-norm", losses_.gradient_norm},
                             {"policy-entropy", held_out_.policy_entropy},
                             {held_out + data::kTotalLossName, held_out_.total}};
  for (const std::string& name : loss_names_) {
    measures.emplace_back(held_out + name, data::loss_named(held_out_.by_name, name));
  }
  return measures;
}

}  // namespace kiai::train
