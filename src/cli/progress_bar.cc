#include "cli/progress_bar.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/os/system.h"
#include "base/text/text.h"

namespace kiai::cli {

void ProgressBar::update(double share, std::string_view label) {
  constexpr double kSecondsBetweenDraws = 0.1;
  constexpr int kBarWidth = 30;
  const double now = clock_.seconds();
  if (now - drawn_at_ < kSecondsBetweenDraws) return;
  drawn_at_ = now;
  const std::string filled(static_cast<std::size_t>(share * kBarWidth), '#');
  const std::string bar = terminal_columns() ? fmt::format("[{:.<{}}] ", filled, kBarWidth) : "";
  const double gained = share - first_share_;
  const std::string time = gained > 0 ? format_duration(now * (1 - share) / gained) : "?";
  show_progress(fmt::format("{}{:.0f}% | {} left | {}", bar, 100 * share, time, label));
}

void ProgressBar::erase() {
  if (terminal_columns()) show_progress("");
}

}  // namespace kiai::cli
