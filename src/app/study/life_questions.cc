#include "app/study/life_questions.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/blame.h"

namespace kiai::app {
namespace {

constexpr double kReadingStep = 0.1;
constexpr double kLongestReading = 5;  // For each side.
constexpr std::size_t kQuestionsKept = 32;

}  // namespace

// The problem is set at the node `from`, by a `stone` of its group or else by the whole board.
Json LifeQuestions::ask(const Request& request) {
  const library::GameHandle game = library_.open(request["id"].get<std::string>());
  const int from = game->require(node_id_from(request["from"]));
  const int node = game->require(node_id_from(request["at"]));
  const go::Point stone = request.arguments.contains("stone")
                              ? point_from(request["stone"], game->size())
                              : go::kNoMove;
  const std::string key =
      fmt::format("{} {} {} {}", (*game)[from].stamp, stone, (*game)[node].stamp, (*game)[node].id);

  auto question = std::ranges::find(questions_, key, &Question::key);
  if (question == questions_.end()) {
    if (questions_.size() == kQuestionsKept) questions_.pop_back();
    const go::Board board = game->game_at(from).position().board();
    const life::Problem problem = blame_user([&] {
      return stone == go::kNoMove ? life::problem_of(board) : life::problem_at(board, stone);
    });
    const go::Position now = game->game_at(node).position();
    go::Position turned = now;
    turned.set_to_move(go::opponent(now.to_move()));
    question = questions_.insert(questions_.begin(), {key, problem, {Side{now}, Side{turned}}});
  }
  question->since_asked = {};
  if (!question->failure.empty()) throw UsageError(question->failure);

  Json json{{"defender", go::sign_of(question->problem.defender)},
            {"group", points_json(question->problem.group)},
            {"answers", Json::array()}};
  for (const Side& side : question->sides) {
    if (!side.answer) continue;
    json["answers"].push_back({{"color", go::sign_of(side.position.to_move())},
                               {"status", life::status_name(side.answer->status)},
                               {"line", line_json(side.answer->line)},
                               {"isProven", side.answer->is_proven},
                               {"isFinal", side.is_final}});
  }
  return json;
}

Calls LifeQuestions::calls() {
  return {{"life/solve", [this](const Request& request) { return ask(request); }}};
}

bool LifeQuestions::work() {
  const auto question = std::ranges::find_if(questions_, [](const Question& one) {
    return !(one.sides[0].is_final && one.sides[1].is_final) && one.failure.empty() &&
           one.since_asked.seconds() < kSecondsOfInterest;
  });
  const std::string key = question == questions_.end() ? "" : question->key;
  if (std::exchange(read_key_, key) != key) {
    for (std::optional<life::Solver>& solver : solvers_) solver.reset();
  }
  if (key.empty()) return false;
  Side& side = *std::ranges::min_element(
      question->sides, {}, [](const Side& one) { return std::pair(one.is_final, one.seconds); });
  std::optional<life::Solver>& solver = solvers_[&side - question->sides.data()];
  try {
    if (!solver) solver.emplace(question->problem, side.position);
    side.answer = solver->read(kReadingStep);
    side.seconds += kReadingStep;
    side.is_final = solver->is_done() || side.seconds >= kLongestReading;
  } catch (const Error& error) {
    question->failure = error.what();
  }
  return true;
}

}  // namespace kiai::app
