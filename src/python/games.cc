// Games and their records. A colour is 1 for Black and -1 for White.
#include <fmt/format.h>

#include "base/error.h"
#include "base/options/options.h"
#include "endgame/judge.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/notation.h"
#include "go/records/game_file.h"
#include "go/records/sgf/writer.h"
#include "go/rules/katago_rules.h"
#include "python/bindings.h"

namespace kiai::python {
namespace {

go::Color color_of_sign(int sign) {
  if (sign == 1 || sign == -1) return sign == 1 ? go::Color::kBlack : go::Color::kWhite;
  throw UsageError(fmt::format("{} is no colour; give 1 for Black or -1 for White", sign));
}

go::Move move_of_index(const go::Game& game, int index) {
  const int area = game.position().size().area();
  if (index >= 0 && index <= area) return index == area ? go::kPass : index;
  throw UsageError(fmt::format("move {} is off the board; give 0 to {}, where the last is the pass",
                               index, area));
}

go::Game new_game(const Settings& settings) {
  go::BoardSize size;
  go::Rules rules;
  Options options;
  go::declare_board_size(options, size);
  go::declare_ruleset(options, rules);
  options.set(settings);
  return {size, go::require_consistent(rules)};
}

int parse_index(const go::Game& game, const std::string& name) {
  const go::BoardSize size = game.position().size();
  if (const std::optional<go::Move> move = go::parse_move(name, size)) return index_of(*move, size);
  throw UsageError(fmt::format("'{}' is no move on {}; give one such as B2 or pass", name,
                               go::format_board_size(size)));
}

void play_legal_move(go::Game& game, int index) {
  const go::Position& position = game.position();
  const go::Move move = move_of_index(game, index);
  if (!position.is_legal(move)) {
    throw UsageError(fmt::format("{} is illegal for {}", go::format_move(move, position.size()),
                                 go::color_name(position.to_move())));
  }
  game.play(position.to_move(), move);
}

void set_up_board(go::Game& game, const std::vector<int>& signs, int to_move) {
  std::vector<go::Game::Stone> stones;
  stones.reserve(signs.size());
  for (const int sign : signs) {
    stones.push_back({sign == 0 ? go::Color::kEmpty : color_of_sign(sign),
                      static_cast<go::Point>(stones.size())});
  }
  try {
    game.set_up(stones, color_of_sign(to_move));
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

py::array stones_of_game(const go::Game& game) {
  const go::Board& board = game.position().board();
  py::array_t<std::int8_t> stones({board.size().height, board.size().width});
  for (go::Point point = 0; point < board.area(); ++point) {
    stones.mutable_data()[point] = static_cast<std::int8_t>(go::sign_of(board.at(point)));
  }
  return stones;
}

py::array legal_moves_of_game(const go::Game& game) {
  const go::BoardSize size = game.position().size();
  py::array_t<bool> is_legal(size.area() + 1);
  std::fill_n(is_legal.mutable_data(), size.area() + 1, false);
  go::MoveBuffer buffer;
  for (const go::Move move : game.position().legal_moves(buffer)) {
    is_legal.mutable_data()[index_of(move, size)] = true;
  }
  return is_legal;
}

py::list moves_of_game(const go::Game& game) {
  py::list moves;
  for (const go::Game::Step& step : game.steps()) {
    if (const auto* play = std::get_if<go::Game::Play>(&step)) {
      moves.append(
          py::make_tuple(go::sign_of(play->color), index_of(play->move, game.position().size())));
    }
  }
  return moves;
}

// Up to, but without, the move after the first `moves`.
go::Game game_after(const go::Game& game, int moves) {
  const auto is_move = [](const go::Game::Step& step) {
    return std::holds_alternative<go::Game::Play>(step);
  };
  if (const auto played = std::ranges::count_if(game.steps(), is_move);
      moves < 0 || moves > played) {
    throw UsageError(fmt::format("the game has {} moves, not {}", played, moves));
  }
  std::size_t steps = 0;
  for (const go::Game::Step& step : game.steps()) {
    if (is_move(step) && moves-- == 0) break;
    ++steps;
  }
  return game.replayed(game.position().rules(), steps);
}

// It takes a copy, since another thread may play on meanwhile.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
float score_of_game(go::Game game, bool removes_dead) {
  const go::Position& position = game.position();
  if (position.has_no_result()) return 0;
  if (!removes_dead) return go::black_lead(position);
  const py::gil_scoped_release unlocked;
  return go::count_without(position, endgame::judge(position.board()).dead).black_lead;
}

py::tuple read_record(const go::RecordFile& file, int index) {
  if (index < 0 || index >= file.game_count()) throw py::index_error();
  go::GameFile read = go::read_game(file, index);
  py::dict properties;
  for (const go::SgfNode::Property& property : read.tree.root().properties) {
    properties[py::str(property.name)] = read.tree.root().text(property.name);
  }
  return py::make_tuple(std::move(read.game), properties, read.notes);
}

}  // namespace

void bind_games(py::module_& module) {
  using Game = go::Game;
  py::class_<Game>(module, "Game")
      .def(py::init(&new_game))
      .def("copy", [](const Game& game) { return game; })
      .def("after", game_after)
      .def("size",
           [](const Game& game) {
             return py::make_tuple(game.position().size().width, game.position().size().height);
           })
      .def("rules", [](const Game& game) { return go::format_rules(game.position().rules()); })
      .def("komi", [](const Game& game) { return game.position().rules().komi; })
      .def("to_move", [](const Game& game) { return go::sign_of(game.position().to_move()); })
      .def("is_over", [](const Game& game) { return game.position().is_over(); })
      .def("board", stones_of_game)
      .def("legal", legal_moves_of_game)
      .def("moves", moves_of_game)
      .def("parse", parse_index)
      .def("name",
           [](const Game& game, int index) {
             return go::format_move(move_of_index(game, index), game.position().size());
           })
      .def("play", play_legal_move)
      .def("undo", &Game::undo)
      .def("set_up", set_up_board)
      .def("score", score_of_game)
      .def("sgf",
           [](const Game& game, const std::string& black, const std::string& white,
              const std::string& result) { return go::write_sgf(game, {black, white, result}); });

  py::class_<go::RecordFile>(module, "RecordFile")
      .def(py::init<std::string_view, std::string_view>())
      .def("count", &go::RecordFile::game_count)
      .def("read", read_record);
}

}  // namespace kiai::python
