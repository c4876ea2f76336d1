// A review as a page. Whatever comes from the record or a file's name goes through markup_text.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text/markup.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "review/report/figures.h"
#include "review/report/page.h"
#include "review/review.h"
#include "review/words.h"

namespace kiai::review {
namespace {

// Isolated, so that a name in a right-to-left script does not turn its neighbours round.
std::string player_html(const go::SgfTree& record, go::Color color) {
  return fmt::format("<bdi>{}</bdi>", markup_text(player_words(record, color)));
}

std::string header_html(const Review& review, const go::GameFile& file) {
  const go::SgfTree& record = file.tree;
  std::string facts;
  for (const char* property : {"EV", "DT", "RE"}) {
    const std::string fact = one_line(record.root().text(property));
    if (!fact.empty()) facts += fact + " · ";
  }
  facts += fmt::format("{} · {}", go::format_board_size(review.size()), rules_words(file));
  if (review.game().handicap() > 0)
    facts += fmt::format(" · handicap {}", review.game().handicap());

  std::string caveats;
  for (const std::vector<std::string>* sentences : {&file.notes, &review.caveats()}) {
    for (const std::string& one : *sentences) caveats += fmt::format("<p>{}</p>", markup_text(one));
  }
  return fmt::format("<header><h1>{} <small>vs</small> {}</h1><p>{}</p></header>\n{}",
                     player_html(record, go::Color::kBlack), player_html(record, go::Color::kWhite),
                     markup_text(facts),
                     caveats.empty() ? "" : fmt::format("<aside>{}</aside>\n", caveats));
}

std::string players_html(const Review& review, const go::SgfTree& record) {
  const std::array sides{review.tally(go::Color::kBlack), review.tally(go::Color::kWhite)};
  std::string rows;
  const auto add_row = [&](std::string_view name, auto figure) {
    rows += fmt::format("<tr><th>{}<td>{}<td>{}\n", name, figure(sides[0]), figure(sides[1]));
  };
  add_row("Moves judged", [](const MoveTally& side) { return side.moves; });
  if (review.has_score()) {
    add_row("Points lost a move", [](const MoveTally& side) {
      return fmt::format("{:.2f}", side.points_lost / std::max(side.moves, 1));
    });
  }
  for (const auto& row : {std::pair{"The engine's choice", Grade::kBest},
                          {"Inaccuracies", Grade::kInaccuracy},
                          {"Mistakes", Grade::kMistake},
                          {"Blunders", Grade::kBlunder}}) {
    add_row(row.first, [&](const MoveTally& side) { return side.count(row.second); });
  }
  return fmt::format("<h2>The players</h2><table><thead><tr><td><th>{}<th>{}<tbody>\n{}</table>\n",
                     player_html(record, go::Color::kBlack), player_html(record, go::Color::kWhite),
                     rows);
}

std::string mistake_html(const Review& review, const Verdict& mistake, int place,
                         std::string_view comment) {
  const go::Position before = review.position(mistake.number - 1);
  const auto figure = [&](std::span<const go::Move> line, std::string_view title) {
    const std::string caption = fmt::format("{}: {}", title, line_words(line, review.size()));
    const Diagram diagram = draw_diagram(before, line, caption);
    return fmt::format("<figure>{}<figcaption>{}{}{}</figcaption></figure>", diagram.svg, caption,
                       diagram.hidden_moves.empty() ? "" : "<br>", diagram.hidden_moves);
  };
  return fmt::format(
      "<article id='move-{1}'><h3>{0}. Move {1}, {2} {3}: {4}</h3>"
      "<p>Loses {5}. Before: {6}. After: {7}. {8}</p>{9}<div "
      "class='pair'>{10}{11}</div></article>\n",
      place, mistake.number, side_name(mistake.played.color),
      go::format_move(mistake.played.move, review.size()), grade_name(mistake.grade),
      loss_words(review, mistake), outlook_words(review, *review.at(mistake.number - 1)),
      outlook_words(review, *review.at(mistake.number)), repeat_words(mistake),
      comment.empty() ? "" : fmt::format("<blockquote>{}</blockquote>", markup_text(comment)),
      figure({&mistake.played.move, 1}, "Played"), figure(mistake.better.line, "Better"));
}

// Also the charts' figures, for those who cannot see them.
std::string moves_html(const Review& review) {
  std::string rows;
  for (int number = 1; number <= review.move_count(); ++number) {
    const go::Game::Play play = review.move(number);
    const std::optional<PositionReview>& after = review.at(number);
    rows += fmt::format("<tr><th>{}. {} {}<td>{}", number, side_name(play.color),
                        go::format_move(play.move, review.size()),
                        after ? outlook_words(review, *after) : "");
    const std::optional<Verdict> verdict = review.verdict(number);
    rows += verdict ? fmt::format("<td>{}<td>{}\n", grade_name(verdict->grade),
                                  go::format_move(verdict->better.move, review.size()))
                    : "<td><td>\n";
  }
  return fmt::format(
      "<details><summary>Every move</summary><div class='wide'><table><thead>"
      "<tr><th>Move<th>After it<th>Grade<th>Best<tbody>\n{}</table></div></details>\n",
      rows);
}

}  // namespace

std::string review_html(const Review& review, const go::GameFile& file) {
  const go::SgfTree& record = file.tree;
  const std::vector<Verdict> worst = review.mistakes();
  std::string body = header_html(review, file);
  body += "<h2>Black's win rate</h2>" + chart_svg(review, Measure::kWinRate, worst);
  if (review.has_score()) body += "\n<h2>Lead</h2>" + chart_svg(review, Measure::kLead, worst);
  body += players_html(review, record) + "<h2>Worst mistakes</h2>\n";
  if (worst.empty()) body += "<p>The net found none.</p>\n";
  const std::vector<int> nodes = record.move_nodes();
  int place = 0;
  for (const Verdict& mistake : worst) {
    const std::string comment = record.nodes[nodes.at(mistake.number - 1)].text("C");
    body += mistake_html(review, mistake, ++place, trim(comment));
  }
  body += moves_html(review);

  return report_page(markup_text(players_words(record)) + ": review", body,
                     fmt::format("Reviewed by kiai " KIAI_VERSION " with the net {}.",
                                 markup_text(one_line(review.net_name()))));
}

}  // namespace kiai::review
