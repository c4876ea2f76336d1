// Commands that set up or change the game: board, rules, handicap, moves and clocks.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "base/io/files.h"
#include "base/text/text.h"
#include "engine/player/handicap_play.h"
#include "go/records/sgf/reader.h"
#include "go/rules/handicap.h"
#include "go/rules/katago_rules.h"
#include "protocol/gtp/commands.h"
#include "protocol/rules_json.h"

namespace kiai::protocol {
namespace {

// Runs `action`, and puts the words that controllers know before the cause of a failure.
template <class Action>
std::string failing_as(std::string_view words, Action action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", words, error.what()));
  }
  return "";
}

go::Game empty_game_like(const go::Position& position) {
  return {position.size(), position.rules()};
}

// The board.

// "9", "9 13" or "9:13".
go::BoardSize size_argument(const GtpCall& call) {
  const std::string_view word = call.word(0);
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos || call.size() > 1) {
    return {call.count(0), call.count(call.size() - 1)};
  }
  const std::optional<int> width = parse_number<int>(word.substr(0, colon));
  const std::optional<int> height = parse_number<int>(word.substr(colon + 1));
  if (!width || !height) call.reject(0, "a size such as 9 or 9:13");
  return {*width, *height};
}

std::string gtp_boardsize(const GtpCall& call) {
  const go::BoardSize size = size_argument(call);
  if (!size.is_valid()) throw Error("unacceptable size");
  return failing_as("unacceptable size",
                    [&] { call.session.start(go::Game(size, call.session.position().rules())); });
}

std::string gtp_clear_board(const GtpCall& call) {
  call.session.start(empty_game_like(call.session.position()));
  return "";
}

std::string gtp_set_position(const GtpCall& call) {
  std::vector<go::Game::Stone> stones;
  go::PointSet taken;
  for (int i = 0; i < call.size(); i += 2) {
    const go::Game::Stone stone{call.color(i), call.move(i + 1)};
    if (stone.point == go::kPass || taken[stone.point]) call.reject(i + 1, "each point once");
    taken.set(stone.point);
    stones.push_back(stone);
  }
  go::Game game = empty_game_like(call.session.position());
  game.set_up(stones, go::Color::kBlack);
  call.session.start(std::move(game));
  return "";
}

// The path may hold spaces, so only a last word that is a number counts as the move.
std::string gtp_loadsgf(const GtpCall& call) {
  const int last = call.size() - 1;
  const bool has_move = last > 0 && parse_number<int>(call.word(last));
  const int stop_before_move = has_move ? call.count(last) : INT_MAX;
  const Path path = call.text(0, has_move ? last : last + 1);
  return failing_as("cannot load file", [&] {
    const go::Rules& defaults = call.session.position().rules();
    call.session.start(go::read_sgf(read_file(path, go::kMaxSgfBytes), defaults, stop_before_move));
  });
}

// Rules.

std::string change_rules(engine::Session& session, const go::Rules& rules) {
  if (rules == session.position().rules()) return "";
  go::Game game = session.game();
  game.set_rules(rules);
  session.edit(std::move(game));
  return "";
}

std::string gtp_komi(const GtpCall& call) {
  const double points = call.number(0);
  if (std::fabs(points) > go::kMaxKomi)
    call.reject(0, fmt::format("at most {} points", go::kMaxKomi));
  go::Rules rules = call.session.position().rules();
  rules.komi = static_cast<float>(points);
  return change_rules(call.session, rules);
}

std::string change_ruleset(engine::Session& session, std::string_view text) {
  return change_rules(session, parse_katago_rules(text, session.position().rules().komi));
}

std::string gtp_set_rules(const GtpCall& call) { return change_ruleset(call.session, call.text()); }

std::string gtp_set_rule(const GtpCall& call) {
  const go::Rules& rules = call.session.position().rules();
  return change_rules(call.session, go::with_katago_rule(rules, call.word(0), call.word(1)));
}

// KGS plays Chinese rules with positional superko.
std::string gtp_kgs_rules(const GtpCall& call) {
  const std::string name = to_lower(call.word(0));
  return change_ruleset(call.session, name == "chinese" ? "chinese-kgs" : name);
}

// Handicap.

int handicap_count(const GtpCall& call, int most) {
  const int count = call.count(0);
  if (count < 2 || count > most) throw Error("invalid number of stones");
  return count;
}

std::string place_handicap(engine::Session& session, std::span<const go::Point> points) {
  if (session.position().board().hash() != 0) throw Error("board not empty");
  go::Game game = session.game();
  failing_as("bad vertex list", [&] { game.place_handicap(points); });
  session.edit(std::move(game));
  return format_moves(points, session.position().size());
}

std::string gtp_fixed_handicap(const GtpCall& call) {
  const go::BoardSize size = call.session.position().size();
  const int count = handicap_count(call, go::max_fixed_handicap(size));
  return place_handicap(call.session, go::fixed_handicap_points(size, count));
}

std::string gtp_place_free_handicap(const GtpCall& call) {
  const go::BoardSize size = call.session.position().size();
  const int count = handicap_count(call, size.area() - 1);
  return place_handicap(call.session, engine::free_handicap_points(size, count));
}

std::string gtp_set_free_handicap(const GtpCall& call) {
  std::vector<go::Point> points(call.size());
  for (int i = 0; i < call.size(); ++i) points[i] = call.move(i);
  place_handicap(call.session, points);
  return "";
}

// Moves.

// Controllers pass on the opponent's resignation as a move.
std::string gtp_play(const GtpCall& call) {
  const go::Color color = call.color(0);
  if (to_lower(call.word(1)) == "resign") return "";
  const go::Move move = call.move(1);
  if (move != go::kPass && call.session.position().board().at(move) != go::Color::kEmpty) {
    throw Error("illegal move");
  }
  call.session.play(color, move);
  return "";
}

std::string gtp_undo(const GtpCall& call) {
  go::Game game = call.session.game();
  if (!game.undo()) throw Error("cannot undo");
  call.session.edit(std::move(game));
  return "";
}

// Clocks.

double seconds_argument(const GtpCall& call, int index) {
  if (call.number(index) < 0) call.reject(index, "seconds from 0");
  return call.number(index);
}

std::string set_clocks(engine::Session& session, const search::TimeControl& control) {
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    session.set_clock(color, search::Clock(control));
  }
  return "";
}

std::string gtp_time_settings(const GtpCall& call) {
  const double main_time = seconds_argument(call, 0);
  const double period_time = seconds_argument(call, 1);
  return set_clocks(call.session,
                    search::TimeControl::from_gtp(main_time, period_time, call.count(2)));
}

std::string gtp_named_time_settings(const GtpCall& call) {
  return failing_as("syntax error",
                    [&] { set_clocks(call.session, search::parse_time_control(call.text())); });
}

std::string gtp_list_time_settings(const GtpCall& /*call*/) {
  return "none absolute byoyomi canadian fischer fischer-capped";
}

std::string gtp_time_left(const GtpCall& call) {
  search::Clock clock = call.session.clock(call.color(0));
  clock.set_left(call.number(1), call.count(2));
  call.session.set_clock(call.color(0), clock);
  return "";
}

constexpr auto kGameCommands = std::to_array<GtpCommand>({
    {"boardsize", "SIZE [HEIGHT]", gtp_boardsize},
    {"rectangular_boardsize", "WIDTH [HEIGHT]", gtp_boardsize},
    {"clear_board", "", gtp_clear_board},
    {"set_position", "[COLOR] [VERTEX]...", gtp_set_position},
    {"loadsgf", "PATH... [MOVE]", gtp_loadsgf},
    {"komi", "POINTS", gtp_komi},
    {"kata-set-rules", "RULES...", gtp_set_rules},
    {"kata-set-rule", "RULE VALUE", gtp_set_rule},
    {"kgs-rules", "RULES...", gtp_kgs_rules},
    {"fixed_handicap", "STONES", gtp_fixed_handicap},
    {"place_free_handicap", "STONES", gtp_place_free_handicap},
    {"set_free_handicap", "VERTEX...", gtp_set_free_handicap},
    {"play", "COLOR VERTEX", gtp_play},
    {"undo", "", gtp_undo},
    {"time_settings", "MAIN PERIOD STONES", gtp_time_settings},
    {"kgs-time_settings", "KIND [NUMBER]...", gtp_named_time_settings},
    {"kata-time_settings", "KIND [NUMBER]...", gtp_named_time_settings},
    {"kata-list_time_settings", "", gtp_list_time_settings},
    {"time_left", "COLOR SECONDS STONES", gtp_time_left},
});

}  // namespace

GtpFamily gtp_game_commands() { return kGameCommands; }

}  // namespace kiai::protocol
