#include "review/report/figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text/markup.h"
#include "go/notation.h"
#include "review/words.h"

namespace kiai::review {
namespace {

// A diagram's lines are this far apart, and the first is at 0.
constexpr int kGridStep = 20;

bool is_star_point(go::BoardSize size, int x, int y) {
  const auto is_corner = [](int at, int side) {
    const int inset = side < 12 ? 2 : 3;
    return side >= 7 && (at == inset || at == side - 1 - inset);
  };
  const bool is_corner_x = is_corner(x, size.width);
  const bool is_corner_y = is_corner(y, size.height);
  const bool is_middle_x = 2 * x + 1 == size.width;
  const bool is_middle_y = 2 * y + 1 == size.height;
  const bool has_side_stars = std::min(size.width, size.height) >= 15;
  if (has_side_stars) return (is_corner_x || is_middle_x) && (is_corner_y || is_middle_y);
  return (is_corner_x && is_corner_y) || (is_middle_x && is_middle_y);
}

std::string grid_svg(go::BoardSize size) {
  std::string lines;
  std::string marks;
  for (int x = 0; x < size.width; ++x) {
    lines += fmt::format("M{} 0V{}", x * kGridStep, (size.height - 1) * kGridStep);
    marks += fmt::format("<text x='{}' y='-18'>{}</text>", x * kGridStep, go::column_letter(x));
  }
  for (int y = 0; y < size.height; ++y) {
    lines += fmt::format("M0 {}H{}", y * kGridStep, (size.width - 1) * kGridStep);
    marks += fmt::format("<text x='-19' y='{}'>{}</text>", y * kGridStep, size.height - y);
    for (int x = 0; x < size.width; ++x) {
      if (!is_star_point(size, x, y)) continue;
      marks += fmt::format("<circle cx='{}' cy='{}' r='2'/>", x * kGridStep, y * kGridStep);
    }
  }
  return fmt::format("<g class='grid'><path d='{}'/>{}</g>", lines, marks);
}

// `mark` is drawn about the stone's centre.
std::string stone_svg(go::BoardSize size, go::Point point, go::Color color, std::string_view mark) {
  const int x = size.x_of(point) * kGridStep;
  const int y = size.y_of(point) * kGridStep;
  if (mark.empty()) {
    return fmt::format("<circle class='{}' cx='{}' cy='{}' r='9.5'/>", go::color_name(color), x, y);
  }
  return fmt::format("<g class='{}' transform='translate({} {})'><circle r='9.5'/>{}</g>",
                     go::color_name(color), x, y, mark);
}

// Coordinates are percentages, so that the chart stretches and its text does not.
class ReviewChart {
 public:
  ReviewChart(const Review& review, Measure measure) : review_(review), measure_(measure) {
    for (int turn = 0; turn <= review.move_count(); ++turn) {
      if (!review.at(turn)) continue;
      most_lead_ = std::max(most_lead_, 10 * std::ceil(std::fabs(review.at(turn)->lead) / 10));
    }
  }

  std::string svg(std::span<const Verdict> marked) const {
    std::string marks;
    for (int place = static_cast<int>(marked.size()); place > 0; --place) {
      marks += mark(marked[place - 1], place);
    }
    return fmt::format("<svg class='chart' role='group' aria-label='{} by move'>{}{}{}</svg>",
                       measure_ == Measure::kLead ? "Lead" : "Win rate", axes(), curve(), marks);
  }

 private:
  float x_of(int turn) const { return 100.0F * turn / std::max(review_.move_count(), 1); }

  // Black's side is the top.
  float y_of(const PositionReview& found) const {
    return measure_ == Measure::kLead ? 50 - 50 * found.lead / most_lead_
                                      : 100 - 100 * found.win_rate;
  }

  std::string axes() const {
    std::string svg;
    const auto level = [&](int y, const std::string& label) {
      svg += fmt::format(
          "<line x2='100%' y1='{0}%' y2='{0}%'/><text class='level' x='-8' y='{0}%'>{1}</text>", y,
          label);
    };
    const bool is_lead = measure_ == Measure::kLead;
    level(0, is_lead ? fmt::format("B+{}", most_lead_) : "100%");
    level(50, is_lead ? "0" : "50%");
    level(100, is_lead ? fmt::format("W+{}", most_lead_) : "0%");
    const int moves = review_.move_count();
    const int step = moves <= 80 ? 10 : 50 * (1 + moves / 400);
    for (int turn = 0; turn <= moves; turn += step) {
      svg += fmt::format("<text x='{:.2f}%' y='100%' dy='20'>{}</text>", x_of(turn), turn);
    }
    return svg;
  }

  std::string curve() const {
    std::string points;
    float last_x = 0;
    for (int turn = 0; turn <= review_.move_count(); ++turn) {
      if (!review_.at(turn)) continue;
      last_x = x_of(turn);
      points += fmt::format("{:.2f},{:.1f} ", last_x, y_of(*review_.at(turn)));
    }
    return fmt::format(
        "<svg viewBox='0 0 100 100' preserveAspectRatio='none'>"
        "<polygon points='0,50 {0}{1:.2f},50'/><polyline points='{0}'/></svg>",
        points, last_x);
  }

  std::string mark(const Verdict& mistake, int place) const {
    return fmt::format(
        "<a class='{0}' href='#move-{1}'><title>{2}</title><circle cx='{3:.2f}%' cy='{4:.1f}%' "
        "r='9'/><text x='{3:.2f}%' y='{4:.1f}%'>{5}</text></a>",
        go::color_name(mistake.played.color), mistake.number, mistake_words(review_, mistake),
        x_of(mistake.number), y_of(*review_.at(mistake.number)), place);
  }

  const Review& review_;
  Measure measure_;
  float most_lead_ = 10;
};

}  // namespace

Diagram draw_diagram(const go::Position& position, std::span<const go::Move> line,
                     std::string_view label) {
  const go::BoardSize size = position.size();
  std::string stones;
  go::PointSet taken;
  for (go::Point point = 0; point < size.area(); ++point) {
    const go::Color color = position.board().at(point);
    if (color == go::Color::kEmpty) continue;
    const bool is_last = point == position.recent_move(0);
    stones += stone_svg(size, point, color, is_last ? "<circle class='last' r='4'/>" : "");
    taken.set(point);
  }
  std::vector<std::string> hidden;
  go::Color color = position.to_move();
  for (std::size_t i = 0; i < line.size(); ++i, color = go::opponent(color)) {
    if (line[i] == go::kPass || taken[line[i]]) {
      const std::string place =
          line[i] == go::kPass ? "passes" : "at " + go::format_move(line[i], size);
      if (line.size() > 1) hidden.push_back(fmt::format("{} {}", i + 1, place));
      continue;
    }
    taken.set(line[i]);
    const std::string mark =
        line.size() == 1 ? "<path d='M0-6L5.2 3H-5.2Z'/>" : fmt::format("<text>{}</text>", i + 1);
    stones +=
        stone_svg(size, line[i], color, (i == 0 ? "<circle class='new' r='11'/>" : "") + mark);
  }
  return {fmt::format(
              "<svg class='diagram' role='img' aria-label='{}' viewBox='-30 -30 {} {}'>{}{}</svg>",
              markup_text(label), (size.width - 1) * kGridStep + 46,
              (size.height - 1) * kGridStep + 46, grid_svg(size), stones),
          fmt::format("{}", fmt::join(hidden, ", "))};
}

std::string chart_svg(const Review& review, Measure measure, std::span<const Verdict> marked) {
  return ReviewChart(review, measure).svg(marked);
}

}  // namespace kiai::review
