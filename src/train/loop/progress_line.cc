#include "train/loop/progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/log.h"
#include "base/text/text.h"

namespace kiai::train {
namespace {

constexpr double kRedrawSeconds = 0.25;
constexpr double kRateSeconds = 5;
constexpr std::size_t kMainLosses = 2;  // The policy and the value.

}  // namespace

void ProgressLine::update(const RunState& run, const Losses& losses, std::string_view comparison) {
  if (run.seconds < std::max(drawn_at_, marks_[0].seconds) + kRedrawSeconds) return;
  drawn_at_ = run.seconds;
  if (run.seconds >= marks_[1].seconds + kRateSeconds) marks_ = {marks_[1], mark_of(run)};

  const Mark& from = marks_[0];
  const auto rate = [&](std::int64_t count) {
    return format_count(static_cast<double>(count) / (run.seconds - from.seconds));
  };
  // Most useful first, because a narrow terminal cuts the end off.
  const std::span all_losses(losses.by_name);
  const auto main_losses = all_losses.first(std::min(all_losses.size(), kMainLosses));
  const auto other_losses = all_losses.subspan(main_losses.size());
  show_progress(fmt::format(
      "{} left | Elo {:+.0f}{} | {} games | {} evals/s | {} steps | {} | {} samples/s{}",
      format_duration(run.goal_seconds - run.seconds), run.rating.elo,
      comparison.empty() ? "" : fmt::format(", {}", comparison),
      format_count(static_cast<double>(run.games)), rate(run.evaluations - from.evaluations),
      run.steps, losses.steps == 0 ? "no loss yet" : data::format_losses(main_losses),
      rate(run.samples - from.samples),
      other_losses.empty() ? "" : " | " + data::format_losses(other_losses)));
}

}  // namespace kiai::train
