// Failures that GTP 2 names start with its words, since controllers compare them.
#include "engine/gtp_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "engine/board_drawing.h"
#include "engine/free_handicap.h"
#include "go/handicap.h"
#include "go/notation.h"
#include "go/sgf_reader.h"
#include "go/sgf_writer.h"

namespace kiai {
namespace {

using Arguments = const GtpArguments&;

void append(std::string& list, char separator, std::string_view item) {
  if (!list.empty()) list += separator;
  list += item;
}

std::string format_points(std::span<const Point> points, BoardSize size) {
  std::string list;
  for (const Point point : points) append(list, ' ', format_move(point, size));
  return list;
}

// Administration.

std::string protocol_version(Session& /*session*/, Arguments /*arguments*/) { return "2"; }
std::string name(Session& /*session*/, Arguments /*arguments*/) { return "kiai"; }
std::string version(Session& /*session*/, Arguments /*arguments*/) { return KIAI_VERSION; }
std::string quit(Session& /*session*/, Arguments /*arguments*/) { return ""; }
std::string list_commands(Session& session, Arguments arguments);

std::string known_command(Session& /*session*/, Arguments arguments) {
  return find_gtp_command(arguments.word(0)) != nullptr ? "true" : "false";
}

// Setting up.

std::string start_empty(Session& session, BoardSize size) {
  if (!size.is_valid()) throw Error("unacceptable size");
  session.start(Game(size, session.position().rules()));
  return "";
}

std::string boardsize(Session& session, Arguments arguments) {
  return start_empty(session, {arguments.count(0), arguments.count(arguments.size() - 1)});
}

std::string clear_board(Session& session, Arguments /*arguments*/) {
  return start_empty(session, session.position().size());
}

std::string komi(Session& session, Arguments arguments) {
  const double points = arguments.number(0);
  if (std::fabs(points) > kMaxKomi) arguments.reject(0, fmt::format("at most {} points", kMaxKomi));
  Game game = session.game();
  Rules rules = game.position().rules();
  rules.komi = static_cast<float>(points);
  game.set_rules(rules);
  session.edit(std::move(game));
  return "";
}

int handicap_count(Arguments arguments, int most) {
  const int count = arguments.count(0);
  if (count < 2 || count > most) throw Error("invalid number of stones");
  return count;
}

std::string place_handicap(Session& session, std::span<const Point> points) {
  if (session.position().board().hash() != 0) throw Error("board not empty");
  Game game = session.game();
  try {
    game.place_handicap(points);
  } catch (const Error& error) {
    throw Error(fmt::format("bad vertex list: {}", error.what()));
  }
  session.edit(std::move(game));
  return format_points(points, session.position().size());
}

std::string fixed_handicap(Session& session, Arguments arguments) {
  const BoardSize size = session.position().size();
  const int count = handicap_count(arguments, max_fixed_handicap(size));
  return place_handicap(session, fixed_handicap_points(size, count));
}

std::string place_free_handicap(Session& session, Arguments arguments) {
  const BoardSize size = session.position().size();
  const int count = handicap_count(arguments, size.area() - 1);
  return place_handicap(session, free_handicap_points(size, count));
}

std::string set_free_handicap(Session& session, Arguments arguments) {
  std::vector<Point> points(arguments.size());
  for (int i = 0; i < arguments.size(); ++i)
    points[i] = arguments.move(i, session.position().size());
  place_handicap(session, points);
  return "";
}

// The path may hold spaces, so only a last word that is a number counts as the move.
std::string loadsgf(Session& session, Arguments arguments) {
  const int last = arguments.size() - 1;
  const bool has_move = last > 0 && parse_number<int>(arguments.word(last));
  const int stop_before_move = has_move ? arguments.count(last) : INT_MAX;
  const Path path = arguments.text(has_move ? last : last + 1);
  try {
    session.start(
        read_sgf(read_file(path, kMaxSgfBytes), session.position().rules(), stop_before_move));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load file: {}", error.what()));
  }
  return "";
}

// Playing.

std::string play(Session& session, Arguments arguments) {
  const Color color = arguments.color(0);
  const Move move = arguments.move(1, session.position().size());
  if (move != kPass && session.position().board().at(move) != Color::kEmpty) {
    throw Error("illegal move");
  }
  session.play(color, move);
  return "";
}

std::string genmove(Session& session, Arguments arguments) {
  const std::optional<Move> move = session.generate_move(arguments.color(0));
  return move ? format_move(*move, session.position().size()) : "resign";
}

std::string reg_genmove(Session& session, Arguments arguments) {
  return format_move(session.suggest_move(arguments.color(0)), session.position().size());
}

std::string undo(Session& session, Arguments /*arguments*/) {
  Game game = session.game();
  if (!game.undo()) throw Error("cannot undo");
  session.edit(std::move(game));
  return "";
}

// Clocks.

double seconds(Arguments arguments, int index) {
  if (arguments.number(index) < 0) arguments.reject(index, "seconds from 0");
  return arguments.number(index);
}

std::string set_clocks(Session& session, const TimeControl& control) {
  session.clock(Color::kBlack) = session.clock(Color::kWhite) = Clock(control);
  return "";
}

std::string time_settings(Session& session, Arguments arguments) {
  return set_clocks(session, TimeControl::from_gtp(seconds(arguments, 0), seconds(arguments, 1),
                                                   arguments.count(2)));
}

std::string kgs_time_settings(Session& session, Arguments arguments) {
  std::string text;
  for (int i = 0; i < arguments.size(); ++i) text += std::string(arguments.word(i)) + " ";
  return set_clocks(session, parse_time_control(trim(text)));
}

std::string time_left(Session& session, Arguments arguments) {
  session.clock(arguments.color(0)).set_left(arguments.number(1), arguments.count(2));
  return "";
}

// Scoring.

std::string final_score(Session& session, Arguments /*arguments*/) {
  return format_result(black_lead_without_dead(session.position(), session.judge()));
}

std::string final_status_list(Session& session, Arguments arguments) {
  constexpr std::array<std::string_view, 3> kNames{"alive", "dead", "seki"};
  const auto index = std::ranges::find(kNames, to_lower(arguments.word(0))) - kNames.begin();
  if (index == std::ssize(kNames)) arguments.reject(0, "alive, dead or seki");
  std::string lines;
  for (const JudgedChain& chain : session.judge()) {
    if (chain.status != static_cast<StoneStatus>(index)) continue;
    append(lines, '\n', format_points(chain.stones, session.position().size()));
  }
  return lines;
}

// Queries.

std::string showboard(Session& session, Arguments /*arguments*/) {
  return '\n' + draw_game(session.game());
}

std::string printsgf(Session& session, Arguments arguments) {
  if (arguments.size() > 0 && arguments.word(0) != "-") arguments.reject(0, "- for the reply");
  return write_sgf(session.game());
}

std::string list_stones(Session& session, Arguments arguments) {
  const Color color = arguments.color(0);
  const Board& board = session.position().board();
  std::vector<Point> stones;
  for (Point point = 0; point < board.area(); ++point) {
    if (board.at(point) == color) stones.push_back(point);
  }
  return format_points(stones, board.size());
}

std::string captures(Session& session, Arguments arguments) {
  return std::to_string(session.game().captures(arguments.color(0)));
}

std::string is_legal(Session& session, Arguments arguments) {
  const Position position = session.position_for(arguments.color(0));
  return position.is_legal(arguments.move(1, position.size())) ? "1" : "0";
}

std::string query_boardsize(Session& session, Arguments /*arguments*/) {
  const auto [width, height] = session.position().size();
  return width == height ? std::to_string(width) : fmt::format("{} {}", width, height);
}

std::string get_komi(Session& session, Arguments /*arguments*/) {
  return fmt::format("{}", session.position().rules().komi);
}

constexpr auto kCommands = std::to_array<GtpCommand>({
    {"protocol_version", "", protocol_version},
    {"name", "", name},
    {"version", "", version},
    {"known_command", "NAME", known_command},
    {"list_commands", "", list_commands},
    {"quit", "", quit},
    {"boardsize", "SIZE", boardsize},
    {"rectangular_boardsize", "WIDTH HEIGHT", boardsize},
    {"clear_board", "", clear_board},
    {"komi", "POINTS", komi},
    {"fixed_handicap", "STONES", fixed_handicap},
    {"place_free_handicap", "STONES", place_free_handicap},
    {"set_free_handicap", "VERTEX...", set_free_handicap},
    {"loadsgf", "PATH... [MOVE]", loadsgf},
    {"play", "COLOR VERTEX", play},
    {"genmove", "COLOR", genmove},
    {"reg_genmove", "COLOR", reg_genmove},
    {"undo", "", undo},
    {"time_settings", "MAIN PERIOD STONES", time_settings},
    {"kgs-time_settings", "KIND [MAIN] [PERIOD] [COUNT]", kgs_time_settings},
    {"time_left", "COLOR SECONDS STONES", time_left},
    {"final_score", "", final_score},
    {"final_status_list", "STATUS", final_status_list},
    {"showboard", "", showboard},
    {"printsgf", "[-]", printsgf},
    {"list_stones", "COLOR", list_stones},
    {"captures", "COLOR", captures},
    {"is_legal", "COLOR VERTEX", is_legal},
    {"query_boardsize", "", query_boardsize},
    {"get_komi", "", get_komi},
});

std::string list_commands(Session& /*session*/, Arguments /*arguments*/) {
  std::string lines;
  for (const GtpCommand& command : kCommands) append(lines, '\n', command.name);
  return lines;
}

}  // namespace

const GtpCommand* find_gtp_command(std::string_view name) {
  for (const GtpCommand& command : kCommands) {
    if (command.name == name) return &command;
  }
  return nullptr;
}

}  // namespace kiai
