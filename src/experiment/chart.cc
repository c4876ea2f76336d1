#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text/markup.h"
#include "experiment/report.h"

namespace kiai::experiment {
namespace {

// 1, 2 or 5 times a power of ten.
double round_step(double at_least) {
  const double power = std::pow(10, std::floor(std::log10(at_least)));
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= at_least) return factor * power;
  }
  return 10 * power;
}

class GainChart {
 public:
  explicit GainChart(const ExperimentResults& results)
      : results_(results),
        baseline_elo_(results.rows.front().rating.elo),
        bottom_(kTop + kRowHeight * static_cast<double>(results.rows.size())) {
    for (const ExperimentResults::Row& row : results.rows) {
      left_ = std::max(left_, 2 * kMargin + width_of(row.variant.name));
      for (const ExperimentResults::Run& run : row.runs) cover(run.elo - baseline_elo_, 0);
      if (row.gain) cover(row.gain->elo, row.gain->margin);
    }
    step_ = round_step((high_ - low_) / 8);
    low_ = step_ * std::floor(low_ / step_);
    high_ = step_ * std::ceil(high_ / step_);
  }

  std::string svg() const {
    std::string body = axis();
    for (std::size_t i = 0; i < results_.rows.size(); ++i) {
      body += marks(results_.rows[i], kTop + kRowHeight * (static_cast<double>(i) + 0.5));
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
        R"( role="img" font-family="sans-serif" font-size="13" xml:space="preserve">)"
        "\n<title>Elo gain of each variant over the baseline</title>\n"
        R"(<rect width="100%" height="100%" fill="white"/>)"
        "\n{2}{3}{4}</svg>\n",
        std::max(left_ + kPlotWidth + kFindingWidth, width_of(results_.conditions)),
        bottom_ + 3 * kRowHeight, body,
        label(kMargin, bottom_ + 1.6 * kRowHeight, "start",
              "Elo gain over the baseline. Bars are 95% intervals, and rings are seeds."),
        label(kMargin, bottom_ + 2.3 * kRowHeight, "start", results_.conditions));
  }

 private:
  static constexpr double kMargin = 16;
  static constexpr double kTop = 12;
  static constexpr double kRowHeight = 28;
  static constexpr double kPlotWidth = 440;
  static constexpr double kFindingWidth = 200;

  // A generous estimate, since the viewer chooses the font and no name may be cut off.
  static double width_of(std::string_view text) {
    double width = 0;
    for (const char c : text) {
      const bool is_wide = (c >= 'A' && c <= 'Z') ||
                           std::string_view("mw@%#&+=<>~^").find(c) != std::string_view::npos;
      width += is_wide ? 13 : 8;
    }
    return width;
  }

  static std::string label(double x, double y, std::string_view anchor, std::string_view text) {
    return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='#222'>{}</text>\n", x,
                       y + 4, anchor, markup_text(text));
  }

  static std::string_view color_of(Finding finding) {
    if (finding == Finding::kStronger) return "#0072b2";
    return finding == Finding::kWeaker ? "#d55e00" : "#555";
  }

  void cover(double elo, double margin) {
    low_ = std::min(low_, elo - margin);
    high_ = std::max(high_, elo + margin);
  }

  double x_of(double elo) const { return left_ + kPlotWidth * (elo - low_) / (high_ - low_); }

  std::string axis() const {
    std::string svg;
    for (auto tick = std::lround(low_ / step_); tick <= std::lround(high_ / step_); ++tick) {
      const double elo = static_cast<double>(tick) * step_;
      svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='{}'/>\n", x_of(elo), kTop, bottom_,
                         tick == 0 ? "#555" : "#e3e3e3");
      svg += label(x_of(elo), bottom_ + kRowHeight / 2, "middle", fmt::format("{:.0f}", elo));
    }
    return svg;
  }

  std::string marks(const ExperimentResults::Row& row, double y) const {
    std::string svg =
        label(left_ - kMargin, y, "end", row.variant.name) +
        label(left_ + kPlotWidth + kMargin, y, "start", describe_finding(row.finding));
    const std::string_view color = color_of(row.finding);
    if (row.gain) {
      const auto [elo, margin] = *row.gain;
      svg +=
          fmt::format("<path d='M{:.1f} {}H{:.1f}M{:.1f} {}v14' stroke='{}' stroke-width='2'/>\n",
                      x_of(elo - margin), y, x_of(elo + margin), x_of(elo), y - 7, color);
    }
    for (const ExperimentResults::Run& run : row.runs) {
      svg += fmt::format("<circle cx='{:.1f}' cy='{}' r='4' fill='none' stroke='{}'/>\n",
                         x_of(run.elo - baseline_elo_), y, color);
    }
    return svg;
  }

  const ExperimentResults& results_;
  double baseline_elo_;
  double bottom_;
  double left_ = 0;
  double low_ = -10;
  double high_ = 10;
  double step_ = 1;
};

}  // namespace

std::string experiment_chart(const ExperimentResults& results) { return GainChart(results).svg(); }

}  // namespace kiai::experiment
