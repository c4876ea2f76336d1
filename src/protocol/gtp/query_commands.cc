// Commands that describe or score the game.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/io/file_endings.h"
#include "base/io/files.h"
#include "base/text/text.h"
#include "endgame/judge.h"
#include "go/counting/counting.h"
#include "go/notation.h"
#include "go/records/sgf/writer.h"
#include "go/rules/katago_rules.h"
#include "go/tactics/shapes.h"
#include "protocol/gtp/board_drawing.h"
#include "protocol/gtp/commands.h"

namespace kiai::protocol {
namespace {

std::string gtp_final_score(const GtpCall& call) {
  call.session.stop();
  const go::Position& position = call.session.position();
  if (position.has_no_result()) return go::format_result(0);  // GTP has no word for it.
  return go::format_result(
      go::count_without(position, endgame::judge(position.board()).dead).black_lead);
}

std::string gtp_final_status_list(const GtpCall& call) {
  constexpr std::array<std::string_view, 3> kNames{"alive", "dead", "seki"};
  const std::string wanted = to_lower(call.word(0));
  if (std::ranges::count(kNames, wanted) == 0) call.reject(0, "alive, dead or seki");
  call.session.stop();
  const go::Board& board = call.session.position().board();
  const go::PointSet dead = endgame::judge(board).dead;
  const go::PointSet seki = go::count_without(call.session.position(), dead).seki;
  std::string lines;
  go::for_each_chain(board, [&](const go::PointSet& chain, go::Color /*color*/) {
    const go::Point stone = chain.lowest();
    if (wanted != (dead[stone] ? "dead" : seki[stone] ? "seki" : "alive")) return;
    std::vector<go::Point> stones;
    chain.for_each([&](go::Point point) { stones.push_back(point); });
    append_item(lines, '\n', format_moves(stones, board.size()));
  });
  return lines;
}

std::string gtp_showboard(const GtpCall& call) { return '\n' + draw_game(call.session.game()); }

std::string gtp_printsgf(const GtpCall& call) {
  std::string record = go::write_sgf(call.session.game());
  if (call.size() == 0 || call.text() == "-") return record;
  require_fitting_ending(call.text(), {".sgf", ".txt"}, "name the record NAME.sgf");
  write_file_atomically(call.text(), record + '\n');
  return "";
}

std::string gtp_list_stones(const GtpCall& call) {
  const go::Color color = call.color(0);
  const go::Board& board = call.session.position().board();
  std::vector<go::Point> stones;
  for (go::Point point = 0; point < board.area(); ++point) {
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
  return go::format_katago_rules(call.session.position().rules());
}

// Newest first.
std::string gtp_move_history(const GtpCall& call) {
  const go::Game& game = call.session.game();
  std::string lines;
  for (const go::Game::Step& step : std::views::reverse(game.steps())) {
    const auto* played = std::get_if<go::Game::Play>(&step);
    if (played == nullptr) continue;
    append_item(lines, '\n', go::color_name(played->color));
    append_item(lines, ' ', go::format_move(played->move, game.position().size()));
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

}  // namespace kiai::protocol
