#include "review/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/text/text.h"
#include "go/notation.h"
#include "go/records/sgf/rules.h"

namespace kiai::review {

std::string_view side_name(go::Color color) {
  return color == go::Color::kBlack ? "Black" : "White";
}

std::string player_name(const go::SgfTree& record, go::Color color) {
  const bool is_black = color == go::Color::kBlack;
  std::string name = one_line(record.root().text(is_black ? "PB" : "PW"));
  const std::string rank = one_line(record.root().text(is_black ? "BR" : "WR"));
  if (name.empty()) name = side_name(color);
  return rank.empty() ? name : fmt::format("{} ({})", name, rank);
}

std::string player_words(const go::SgfTree& record, go::Color color) {
  const std::string name = player_name(record, color);
  return name == side_name(color) ? name : fmt::format("{} as {}", name, side_name(color));
}

std::string players_words(const go::SgfTree& record) {
  return player_words(record, go::Color::kBlack) + " vs " + player_words(record, go::Color::kWhite);
}

std::string rules_words(const go::GameFile& record) {
  const go::Rules& rules = record.game.position().rules();
  return fmt::format("{} rules with komi {}{}", go::format_sgf_rules(rules), rules.komi,
                     record.is_komi_guessed ? " (a guess)" : "");
}

std::string lead_words(float black_lead) {
  return fmt::format("{}+{:.1f}", black_lead >= 0 ? 'B' : 'W', std::fabs(black_lead));
}

std::string outlook_words(const Review& review, const PositionReview& position) {
  const std::string chance = fmt::format("Black {:.0f}%", 100 * position.win_rate);
  return review.has_score() ? fmt::format("{}, {}", chance, lead_words(position.lead)) : chance;
}

std::string loss_words(const Review& review, const Verdict& verdict) {
  std::string chance = fmt::format("{:.0f}% win rate", 100 * verdict.win_rate_lost);
  if (!review.has_score()) return chance;
  const std::string points = fmt::format("{:.1f} points", verdict.points_lost);
  return verdict.win_rate_lost < 0.005F ? points : fmt::format("{} and {}", points, chance);
}

std::string line_words(std::span<const go::Move> line, go::BoardSize size) {
  std::string words;
  for (const go::Move move : line)
    words.append(words.empty() ? "" : " ").append(go::format_move(move, size));
  return words;
}

std::string repeat_words(const Verdict& verdict) {
  if (verdict.repeats.empty()) return "";
  return fmt::format("Also missed at move{} {}.", verdict.repeats.size() > 1 ? "s" : "",
                     fmt::join(verdict.repeats, ", "));
}

std::string mistake_words(const Review& review, const Verdict& verdict) {
  return fmt::format("Move {}, {} {}: {}, loses {}. Better: {}.{}{}", verdict.number,
                     side_name(verdict.played.color),
                     go::format_move(verdict.played.move, review.size()), grade_name(verdict.grade),
                     loss_words(review, verdict), line_words(verdict.better.line, review.size()),
                     verdict.repeats.empty() ? "" : " ", repeat_words(verdict));
}

}  // namespace kiai::review
