// Commands that describe or score the game.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/file_endings.h"
#include "base/files.h"
#include "base/text.h"
#include "endgame/judge.h"
#include "engine/board_drawing.h"
#include "engine/gtp_commands.h"
#include "go/counting.h"
#include "go/katago_rules.h"
#include "go/notation.h"
#include "go/sgf_writer.h"
#include "go/shapes.h"

namespace kiai {
namespace {

std::string gtp_final_score(const GtpCall& call) {
  call.session.stop();
  const Position& position = call.session.position();
  if (position.has_no_result()) return format_result(0);  // GTP has no word for it.
  return format_result(count_without(position, judge(position.board()).dead).black_lead);
}

std::string gtp_final_status_list(const GtpCall& call) {
  constexpr std::array<std::string_view, 3> kNames{"alive", "dead", "seki"};
  const std::string wanted = to_lower(call.word(0));
  if (std::ranges::count(kNames, wanted) == 0) call.reject(0, "alive, dead or seki");
  call.session.stop();
  const Board& board = call.session.position().board();
  const PointSet dead = judge(board).dead;
  const PointSet seki = count_without(call.session.position(), dead).seki;
  std::string lines;
  for_each_chain(board, [&](const PointSet& chain, Color /*color*/) {
    const Point stone = chain.lowest();
    if (wanted != (dead[stone] ? "dead" : seki[stone] ? "seki" : "alive")) return;
    std::vector<Point> stones;
    chain.for_each([&](Point point) { stones.push_back(point); });
    append_item(lines, '\n', format_moves(stones, board.size()));
  });
  return lines;
}

std::string gtp_showboard(const GtpCall& call) { return '\n' + draw_game(call.session.game()); }

std::string gtp_printsgf(const GtpCall& call) {
  std::string record = write_sgf(call.session.game());
  if (call.size() == 0 || call.text() == "-") return record;
  require_fitting_ending(call.text(), {".sgf", ".txt"}, "name the record NAME.sgf");
  write_file_atomically(call.text(), record + '\n');
  return "";
}

std::string gtp_list_stones(const GtpCall& call) {
  const Color color = call.color(0);
  const Board& board = call.session.position().board();
  std::vector<Point> stones;
  for (Point point = 0; point < board.area(); ++point) {
    if (board.at(point) == color) stones.push_back(point);
  }
  return format_moves(stones, board.size());
}

std::string gtp_captures(const GtpCall& call) {
  return std::to_string(call.session.game().captures(call.color(0)));
}

std::string gtp_is_legal(const GtpCall& call) {
  return call.session.position_for(call.color(0)).is_legal(call.move(1)) ? "1" : "0";
}

std::string gtp_query_boardsize(const GtpCall& call) {
  const auto [width, height] = call.session.position().size();
  return width == height ? std::to_string(width) : fmt::format("{} {}", width, height);
}

std::string gtp_get_komi(const GtpCall& call) {
  return fmt::format("{}", call.session.position().rules().komi);
}

std::string gtp_get_rules(const GtpCall& call) {
  return format_katago_rules(call.session.position().rules());
}

// Newest first.
std::string gtp_move_history(const GtpCall& call) {
  const Game& game = call.session.game();
  std::string lines;
  for (const Game::Step& step : std::views::reverse(game.steps())) {
    const auto* played = std::get_if<Game::Play>(&step);
    if (played == nullptr) continue;
    append_item(lines, '\n', color_name(played->color));
    append_item(lines, ' ', format_move(played->move, game.position().size()));
  }
  return lines;
}

std::string gtp_last_move(const GtpCall& call) {
  const std::string history = gtp_move_history(call);
  if (history.empty()) throw Error("no previous move known");
  return history.substr(0, history.find('\n'));
}

constexpr auto kQueryCommands = std::to_array<GtpCommand>({
    {"final_score", "", gtp_final_score},
    {"final_status_list", "STATUS", gtp_final_status_list},
    {"showboard", "", gtp_showboard},
    {"printsgf", "[PATH]...", gtp_printsgf},
    {"list_stones", "COLOR", gtp_list_stones},
    {"captures", "COLOR", gtp_captures},
    {"is_legal", "COLOR VERTEX", gtp_is_legal},
    {"query_boardsize", "", gtp_query_boardsize},
    {"get_komi", "", gtp_get_komi},
    {"kata-get-rules", "", gtp_get_rules},
    {"last_move", "", gtp_last_move},
    {"move_history", "", gtp_move_history},
});

}  // namespace

GtpFamily gtp_query_commands() { return kQueryCommands; }

}  // namespace kiai
