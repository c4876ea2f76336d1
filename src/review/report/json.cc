// A review as JSON. docs/review.md describes the keys.
#include "review/report/json.h"

#include "base/text/json.h"
#include "go/notation.h"

namespace kiai::review {
namespace {

// Keys keep their order, because files.cc and mistakes_in_json look for the first and the last.
using Json = nlohmann::ordered_json;

constexpr int kReviewJsonVersion = 1;

Json candidate_json(const Candidate& candidate, go::BoardSize size) {
  Json line = Json::array();
  for (const go::Move move : candidate.line) line.push_back(go::format_move(move, size));
  return {{"move", go::format_move(candidate.move, size)}, {"visits", candidate.visits},
          {"win_rate", rounded(candidate.win_rate, 4)},    {"lead", rounded(candidate.lead, 2)},
          {"prior", rounded(candidate.prior, 4)},          {"line", std::move(line)}};
}

Json analysis_json(const Review& review, int turn) {
  const std::optional<PositionReview>& found = review.at(turn);
  if (!found) return nullptr;
  Json candidates = Json::array();
  for (const Candidate& candidate : review.candidates(turn)) {
    candidates.push_back(candidate_json(candidate, review.size()));
  }
  Json ownership = Json::array();
  for (const float owner : found->ownership) ownership.push_back(rounded(owner, 2));
  return {{"visits", found->visits},
          {"win_rate", rounded(found->win_rate, 4)},
          {"lead", rounded(found->lead, 2)},
          {"candidates", std::move(candidates)},
          {"ownership", std::move(ownership)}};
}

Json move_json(const Review& review, int number, const std::optional<Verdict>& verdict) {
  const go::Game::Play play = review.move(number);
  Json json{{"number", number},
            {"color", go::color_name(play.color)},
            {"move", go::format_move(play.move, review.size())}};
  if (!verdict) return json;
  json["grade"] = grade_name(verdict->grade);
  json["points_lost"] = rounded(verdict->points_lost, 2);
  json["win_rate_lost"] = rounded(verdict->win_rate_lost, 4);
  return json;
}

Json game_json(const Review& review, const go::SgfNode& root) {
  const go::Rules& rules = review.game().position().rules();
  return {{"width", review.size().width},
          {"height", review.size().height},
          {"rules", go::format_rules(rules)},
          {"komi", rounded(rules.komi, 4)},
          {"handicap", review.game().handicap()},
          {"black", root.text("PB")},
          {"black_rank", root.text("BR")},
          {"white", root.text("PW")},
          {"white_rank", root.text("WR")},
          {"result", root.text("RE")},
          {"date", root.text("DT")},
          {"event", root.text("EV")}};
}

}  // namespace

Json turn_json(const Review& review, int turn) {
  const go::Position position = review.position(turn);
  std::string stones;
  for (go::Point point = 0; point < position.board().area(); ++point) {
    stones += ".XO"[static_cast<int>(position.board().at(point))];
  }
  return {{"turn", turn},
          {"to_move", go::color_name(position.to_move())},
          {"stones", stones},
          {"last_move", turn > 0 ? move_json(review, turn, review.verdict(turn)) : Json()},
          {"analysis", analysis_json(review, turn)}};
}

Json mistakes_json(const Review& review) {
  Json mistakes = Json::array();
  for (const Verdict& mistake : review.mistakes()) {
    Json& json = mistakes.emplace_back(move_json(review, mistake.number, mistake));
    json["better"] = candidate_json(mistake.better, review.size());
    json["repeats"] = mistake.repeats;
  }
  return mistakes;
}

std::string notes_json(const go::GameFile& record) { return dump_json(Json(record.notes)); }

std::string review_json(const Review& review, const go::GameFile& record) {
  Json turns = Json::array();
  for (int turn = 0; turn <= review.move_count(); ++turn) turns.push_back(turn_json(review, turn));
  return dump_json(Json{{"format", "kiai-review"},
                        {"version", kReviewJsonVersion},
                        {"game", game_json(review, record.tree.root())},
                        {"notes", record.notes},
                        {"net", review.net_name()},
                        {"has_score", review.has_score()},
                        {"caveats", review.caveats()},
                        {"turns", std::move(turns)},
                        {"mistakes", mistakes_json(review)}});
}

std::string_view mistakes_in_json(std::string_view json) {
  constexpr std::string_view kLastKey = R"(,"mistakes":)";
  const std::size_t start = json.rfind(kLastKey) + kLastKey.size();
  return json.substr(start, json.rfind('}') - start);
}

}  // namespace kiai::review
