// A review as JSON. docs/review.md describes the keys.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "base/text/json.h"
#include "go/notation.h"
#include "review/review.h"

namespace kiai::review {
namespace {

constexpr int kReviewJsonVersion = 1;

template <class Items, class Format>
std::string json_array_of(const Items& items, Format format) {
  std::string members;
  for (const auto& item : items) members.append(members.empty() ? "" : ",").append(format(item));
  return fmt::format("[{}]", members);
}

std::string line_json(const std::vector<go::Move>& line, go::BoardSize size) {
  return json_array_of(line,
                       [&](go::Move move) { return json_quote(go::format_move(move, size)); });
}

std::string candidate_json(const Candidate& candidate, go::BoardSize size) {
  return fmt::format(
      R"({{"move":"{}","visits":{},"win_rate":{:.4f},"lead":{:.2f},"prior":{:.4f},"line":{}}})",
      go::format_move(candidate.move, size), candidate.visits, candidate.win_rate, candidate.lead,
      candidate.prior, line_json(candidate.line, size));
}

std::string analysis_json(const Review& review, int turn) {
  const PositionReview& found = *review.at(turn);
  return fmt::format(
      R"({{"visits":{},"win_rate":{:.4f},"lead":{:.2f},"candidates":{},"ownership":[{:.2f}]}})",
      found.visits, found.win_rate, found.lead,
      json_array_of(review.candidates(turn),
                    [&](const Candidate& one) { return candidate_json(one, review.size()); }),
      fmt::join(found.ownership, ","));
}

std::string play_members(int number, go::Game::Play play, go::BoardSize size) {
  return fmt::format(R"("number":{},"color":"{}","move":"{}")", number, go::color_name(play.color),
                     go::format_move(play.move, size));
}

std::string loss_members(const Verdict& verdict) {
  return fmt::format(R"("grade":"{}","points_lost":{:.2f},"win_rate_lost":{:.4f})",
                     grade_name(verdict.grade), verdict.points_lost, verdict.win_rate_lost);
}

std::string last_move_json(const Review& review, int turn) {
  if (turn == 0) return "null";
  const std::optional<Verdict> verdict = review.verdict(turn);
  return fmt::format("{{{}{}{}}}", play_members(turn, review.move(turn), review.size()),
                     verdict ? "," : "", verdict ? loss_members(*verdict) : "");
}

std::string game_json(const Review& review, const go::SgfNode& root) {
  const go::Rules& rules = review.game().position().rules();
  std::string json =
      fmt::format(R"({{"width":{},"height":{},"rules":{},"komi":{},"handicap":{})",
                  review.size().width, review.size().height, json_quote(go::format_rules(rules)),
                  rules.komi, review.game().handicap());
  for (const auto& [key, property] : {std::pair{"black", "PB"},
                                      {"black_rank", "BR"},
                                      {"white", "PW"},
                                      {"white_rank", "WR"},
                                      {"result", "RE"},
                                      {"date", "DT"},
                                      {"event", "EV"}}) {
    json += fmt::format(R"(,"{}":{})", key, json_quote(root.text(property)));
  }
  return json + '}';
}

}  // namespace

std::string turn_json(const Review& review, int turn) {
  const go::Position position = review.position(turn);
  std::string stones;
  for (go::Point point = 0; point < position.board().area(); ++point) {
    stones += ".XO"[static_cast<int>(position.board().at(point))];
  }
  return fmt::format(R"({{"turn":{},"to_move":"{}","stones":"{}","last_move":{},"analysis":{}}})",
                     turn, go::color_name(position.to_move()), stones, last_move_json(review, turn),
                     review.at(turn) ? analysis_json(review, turn) : "null");
}

std::string mistakes_json(const Review& review) {
  return json_array_of(review.mistakes(), [&](const Verdict& mistake) {
    return fmt::format(R"({{{},{},"better":{},"repeats":[{}]}})",
                       play_members(mistake.number, mistake.played, review.size()),
                       loss_members(mistake), candidate_json(mistake.better, review.size()),
                       fmt::join(mistake.repeats, ","));
  });
}

std::string notes_json(const go::GameFile& record) {
  return json_array_of(record.notes, json_quote);
}

std::string review_json(const Review& review, const go::GameFile& record) {
  return fmt::format(
      R"({{"format":"kiai-review","version":{},"game":{},"notes":{},"net":{},"has_score":{},)"
      R"("caveats":{},"turns":{},"mistakes":{}}})",
      kReviewJsonVersion, game_json(review, record.tree.root()), notes_json(record),
      json_quote(review.net_name()), review.has_score(),
      json_array_of(review.caveats(), json_quote),
      json_array_of(std::views::iota(0, review.move_count() + 1),
                    [&](int turn) { return turn_json(review, turn); }),
      mistakes_json(review));
}

std::string_view mistakes_in_json(std::string_view json) {
  constexpr std::string_view kLastKey = R"(,"mistakes":)";
  const std::size_t start = json.rfind(kLastKey) + kLastKey.size();
  return json.substr(start, json.rfind('}') - start);
}

}  // namespace kiai::review
