// A player's report as a page. Whatever comes from a record goes through markup_text, and whatever
// comes from a file's name through address_text.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text/markup.h"
#include "go/notation.h"
#include "library/progress/player_report.h"
#include "review/kinds.h"
#include "review/report/page.h"

namespace kiai::library {
namespace {

std::string link_to(const ListedGame& game, std::string_view anchor = "") {
  const auto name = [&](int side, const char* otherwise) {
    const std::string& given = game.summary.sides[side].name;
    return markup_text(given.empty() ? otherwise : given);
  };
  return fmt::format("<a href='{}{}'><bdi>{}</bdi> vs <bdi>{}</bdi></a>", address_text(game.id),
                     anchor, name(0, "Black"), name(1, "White"));
}

float loss_a_move(const Losses& losses) {
  return losses.points / static_cast<float>(std::max(losses.moves, 1));
}

std::string bar_html(float share) {
  return fmt::format("<td class='bar'><span style='width:{:.0f}%'></span>", 100 * share);
}

std::string table_html(std::string_view title, std::string_view heads, std::string_view rows) {
  return fmt::format("<h2>{}</h2><div class='wide'><table><thead><tr>{}<tbody>\n{}</table></div>\n",
                     title, heads, rows);
}

std::string breakdown_html(const PlayerReport& report) {
  const auto games = static_cast<float>(std::max<std::size_t>(report.games.size(), 1));
  const auto row = [&](std::string_view name, const Losses& losses) {
    return fmt::format("<tr><th>{}<td>{}<td>{:.2f}<td>{:.1f}{}\n", name, losses.moves,
                       loss_a_move(losses), losses.points / games,
                       bar_html(losses.points / std::max(report.total.points, 1.0F)));
  };
  std::string phases;
  for (int phase = 0; phase < kPhases; ++phase)
    phases += row(phase_name(phase), report.by_phase[phase]);
  std::string kinds;
  for (const review::Kind kind : review::kKindsInOrder) {
    kinds += row(review::kind_name(kind), report.by_kind[static_cast<int>(kind)]);
  }
  return table_html("Points lost by phase", "<td><th>Moves<th>A move<th>A game<td>", phases) +
         table_html("Points lost by kind of mistake", "<td><th>Mistakes<th>Each<th>A game<td>",
                    kinds);
}

std::string trend_html(const PlayerReport& report) {
  float most = 0.01F;
  for (const PlayerReport::Period& period : report.trend)
    most = std::max(most, loss_a_move(period.losses));
  std::string rows;
  for (const PlayerReport::Period& period : report.trend) {
    const std::string first = period.first_day.empty() ? "No date" : period.first_day;
    rows += fmt::format("<tr><th>{}{}<td>{}<td>{:.2f}{}\n", first,
                        period.last_day == period.first_day ? "" : " to " + period.last_day,
                        period.games, loss_a_move(period.losses),
                        bar_html(loss_a_move(period.losses) / most));
  }
  return table_html("Over time", "<td><th>Games<th>Points lost a move<td>", rows);
}

std::string costliest_html(const PlayerReport& report) {
  std::string rows;
  for (const auto& [game, moment] : report.costliest) {
    const go::BoardSize size{game->summary.width, game->summary.height};
    rows +=
        fmt::format("<tr><th>{}<td>{}. {}<td>{}<td>{}<td>{:.1f}\n",
                    link_to(*game, fmt::format("#move-{}", moment->number)), moment->number,
                    go::format_move(moment->played, size), go::format_move(moment->better, size),
                    moment->kind == review::Kind::kOther ? "" : review::kind_name(moment->kind),
                    moment->points_lost);
  }
  if (rows.empty()) return "";
  return table_html("The costliest moments", "<th>Game<th>Move<th>Better<th>Kind<th>Points lost",
                    rows);
}

std::string games_html(const PlayerReport& report) {
  std::string rows;
  for (const auto& [game, losses] : std::views::reverse(report.games)) {
    rows += fmt::format("<tr><th>{}<td>{}<td>{}<td>{:.2f}\n", link_to(*game), game->summary.day,
                        markup_text(game->summary.result), loss_a_move(losses));
  }
  return table_html("The games", "<th>Game<th>Date<th>Result<th>Points lost a move", rows);
}

}  // namespace

std::string player_page(const PlayerReport& report) {
  const std::string name = markup_text(report.name);
  const std::string header = fmt::format(
      "<header><h1>Where <bdi>{}</bdi> loses points</h1><p>{} game{} · {} moves · {:.2f} points "
      "lost a move</p></header>\n",
      name, report.games.size(), report.games.size() == 1 ? "" : "s", report.total.moves,
      loss_a_move(report.total));
  return review::report_page(name + ": mistakes across games",
                             header + breakdown_html(report) + trend_html(report) +
                                 costliest_html(report) + games_html(report),
                             "A mistake has a kind only where the analysis shows it. Each game's "
                             "review says how far to trust its net.");
}

}  // namespace kiai::library
