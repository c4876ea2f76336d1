#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/io/files.h"
#include "cli/command.h"
#include "go/notation.h"
#include "go/records/game_file.h"
#include "life/solver.h"

namespace kiai::cli {
namespace {

// A problem sets up stones of both colours, and its moves are its solution.
bool is_problem_record(const go::Game& game) {
  const auto is_set_up = [](const go::Game::Step& step) {
    return std::holds_alternative<go::Game::SetUp>(step);
  };
  const auto count = std::ranges::find_if_not(game.steps(), is_set_up) - game.steps().begin();
  const go::Game start = game.replayed(game.position().rules(), count);
  const go::Board& board = start.position().board();
  return board.points_of(go::Color::kBlack).any() && board.points_of(go::Color::kWhite).any();
}

go::Position position_after_move(const go::Game& game, int number) {
  std::size_t steps = 0;
  int moves = 0;
  for (; steps < game.steps().size(); ++steps) {
    if (!std::holds_alternative<go::Game::Play>(game.steps()[steps])) continue;
    if (moves == number) break;
    ++moves;
  }
  if (moves < number) throw UsageError(fmt::format("--move is at most {} for this record", moves));
  return game.replayed(game.position().rules(), steps).position();
}

go::Move vertex_of_option(std::string_view option, std::string_view text, go::BoardSize size) {
  const std::optional<go::Move> move = go::parse_move(text, size);
  if (move) return *move;
  throw UsageError(fmt::format("--{}: {} is not a point of this board, such as B2", option, text));
}

nlohmann::ordered_json describe_life(const life::Answer& answer, const go::Position& position) {
  std::vector<std::string> line;
  line.reserve(answer.line.size());
  for (const go::Move move : answer.line) line.push_back(go::format_move(move, position.size()));
  return {{"to_move", go::color_name(position.to_move())},
          {"status", life::status_name(answer.status)},
          {"proven", answer.is_proven},
          {"line", line}};
}

void print_life(const nlohmann::ordered_json& report) {
  fmt::print("The {} group at {}\n", report["defender"].get<std::string>(),
             report["group"].get<std::string>());
  for (const nlohmann::ordered_json& answer : report["answers"]) {
    const auto line = answer["line"].get<std::vector<std::string>>();
    fmt::print("{} to move: {}{}{}{}\n", answer["to_move"].get<std::string>(),
               answer["proven"] == true ? "" : "probably ", answer["status"].get<std::string>(),
               line.empty() ? "" : " after ", fmt::join(line, " "));
  }
}

class LifeCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("FILE", file_, "A problem or a game: SGF, GIB, NGF or UGF");
    options.add_text("group", group_, "VERTEX",
                     "A stone of the group; without it, the largest group that is shut in");
    options.add({"move", Option::Kind::kText, "0 or more",
                 "Take the position after this move; without it, a problem's start or a game's end",
                 [this](std::string_view text) {
                   move_ = parse_number<int>(text);
                   return move_ >= 0;
                 },
                 [this] { return move_ ? std::to_string(*move_) : ""; }});
    options.add_choice("first", first_, {"both", "attacker", "defender"}, "Who moves first");
    options.add_text("try", tries_, "MOVES",
                     "Play these moves in turn, such as 'A2 B1', and answer the last. Without "
                     "--first, the record says who starts");
    options.add("seconds", seconds_, {0.01, 3600.0}, "The most time for each side's answer");
    options.add_flag("json", json_, "Print JSON");
  }

  void run(const Invocation& /*invocation*/) override {
    const go::Game game = go::read_game_file(read_file(file_, go::kMaxGameFileBytes)).game;
    if (!move_ && is_problem_record(game)) move_ = 0;
    const go::Position position = move_ ? position_after_move(game, *move_) : game.position();
    const go::Board& board = position.board();
    const life::Problem problem =
        group_.empty() ? life::problem_of(board)
                       : life::problem_at(board, vertex_of_option("group", group_, board.size()));

    nlohmann::ordered_json report{{"group", go::format_move(problem.vital.lowest(), board.size())},
                                  {"defender", go::color_name(problem.defender)}};
    for (const go::Color color : first_movers(problem.defender, position.to_move())) {
      const go::Position now = after_tries(position, color);
      report["answers"].push_back(describe_life(life::solve(problem, now, seconds_), now));
    }
    json_ ? fmt::print("{}\n", report.dump()) : print_life(report);
  }

 private:
  enum class First : std::uint8_t { kBoth, kAttacker, kDefender };

  std::vector<go::Color> first_movers(go::Color defender, go::Color recorded) const {
    if (first_ != First::kBoth) return {first_ == First::kDefender ? defender : opponent(defender)};
    if (!tries_.empty()) return {recorded};
    return {defender, opponent(defender)};
  }

  go::Position after_tries(go::Position position, go::Color first) const {
    if (position.to_move() != first) position.set_to_move(first);
    for (const std::string_view vertex : split_words(tries_)) {
      const go::Move move = vertex_of_option("try", vertex, position.size());
      if (!position.is_legal(move)) {
        throw UsageError(
            fmt::format("--try: {} may not play {}", go::color_name(position.to_move()), vertex));
      }
      position.play_without_encore(move);
    }
    return position;
  }

  std::string file_;
  std::string group_;
  std::optional<int> move_;
  First first_ = First::kBoth;
  std::string tries_;
  double seconds_ = 5;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_life_command() { return std::make_unique<LifeCommand>(); }

}  // namespace kiai::cli
