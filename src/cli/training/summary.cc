#include "cli/training/summary.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/text/text.h"
#include "rating/ladder.h"

namespace kiai::cli {

std::string summary_of(const train::TrainingReport& report, const Path& directory) {
  const train::RunState& before = report.before;
  const train::RunState& after = report.after;
  const double seconds = after.seconds - before.seconds;
  const auto count = [](std::int64_t n) { return format_count(static_cast<double>(n)); };
  const auto rate = [&](std::int64_t n) { return format_count(static_cast<double>(n) / seconds); };

  std::string text = fmt::format(
      "{} after {}, at {} evaluations and {} training samples a second.\n",
      report.finished ? "Finished" : "Stopped", format_duration(seconds),
      rate(after.evaluations - before.evaluations), rate(after.samples - before.samples));
  text += fmt::format("The run has {} games, {} rows and {} steps.\n", count(report.totals.games),
                      count(report.totals.rows), report.totals.steps);
  if (report.is_rated) {
    text += fmt::format(
        "Its rating changed by {:+.0f} Elo, to {:+.0f} ± {:.0f} against the run's first net.\n",
        after.rating.elo - before.rating.elo, after.rating.elo, 1.96 * after.rating.error);
  } else {
    text += fmt::format("The last net is not rated; the newest rating is {:.0f} Elo.\n",
                        after.rating.elo);
  }
  const data::RunIndex index(directory, /*create=*/false);
  for (const std::string& sentence : rating::RatingLadder(index).comparisons())
    text += sentence + '\n';
  return text;
}

}  // namespace kiai::cli
