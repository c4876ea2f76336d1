// The pictures of a review's report, as SVG elements. report.css styles their classes.
#pragma once

#include <span>
#include <string>

#include "review/review.h"

namespace kiai::review {

struct Diagram {
  std::string svg;
  std::string hidden_moves;  // Those that it cannot show: "5 at R14, 6 passes".
};

// The position, with `line` played on it as in a book: numbered, and without taking stones off. A
// line of one move gets a triangle. `label` is for screen readers.
Diagram draw_diagram(const go::Position& position, std::span<const go::Move> line,
                     std::string_view label);

enum class Measure : std::uint8_t { kWinRate, kLead };

// The measure over the game. Each of `marked` shows its place in that list, and links to
// `#move-NUMBER`.
std::string chart_svg(const Review& review, Measure measure, std::span<const Verdict> marked);

}  // namespace kiai::review
