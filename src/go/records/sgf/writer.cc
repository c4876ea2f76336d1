#include "go/records/sgf/writer.h"

#include <fmt/format.h>

#include <span>

#include "base/text/utf8.h"
#include "go/records/sgf/rules.h"
#include "go/records/sgf/tree.h"

namespace kiai::go {
namespace {

constexpr std::size_t kNodesPerLine = 12;

char color_letter(Color color) { return "EBW"[static_cast<int>(color)]; }

std::string text_property(std::string_view name, std::string_view text) {
  if (text.empty()) return "";
  SgfNode node;
  node.add(name, printable(text));
  return fmt::format("{}[{}]", name, node.properties.front().values.front());
}

std::string properties(const Game::Step& step, BoardSize size) {
  if (const auto* play = std::get_if<Game::Play>(&step)) {
    return fmt::format("{}[{}]", color_letter(play->color), sgf_coordinates(play->move, size));
  }
  const auto& set_up = std::get<Game::SetUp>(step);
  std::string text;
  for (const Color color : {Color::kBlack, Color::kWhite, Color::kEmpty}) {
    std::string values;
    for (const Game::Stone& stone : set_up.stones) {
      if (stone.color == color) values += fmt::format("[{}]", sgf_coordinates(stone.point, size));
    }
    if (!values.empty()) text += fmt::format("A{}{}", color_letter(color), values);
  }
  return fmt::format("{}PL[{}]", text, color_letter(set_up.to_move));
}

}  // namespace

std::string write_sgf(const Game& game, const SgfInfo& info) {
  const BoardSize size = game.position().size();
  std::string sgf = fmt::format("(;FF[4]GM[1]CA[UTF-8]AP[kiai]SZ[{}", size.width);
  if (size.height != size.width) sgf += fmt::format(":{}", size.height);
  const Rules& rules = game.position().rules();
  sgf += fmt::format("]RU[{}]KM[{}]", format_sgf_rules(rules), rules.komi);
  if (game.handicap() > 0) sgf += fmt::format("HA[{}]", game.handicap());
  sgf += text_property("PB", info.black) + text_property("PW", info.white) +
         text_property("RE", info.result);

  // Many readers look for set-up stones in the root only.
  std::span<const Game::Step> steps = game.steps();
  if (!steps.empty() && std::holds_alternative<Game::SetUp>(steps[0])) {
    sgf += properties(steps[0], size);
    steps = steps.subspan(1);
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    sgf += (i % kNodesPerLine == 0 ? "\n;" : ";") + properties(steps[i], size);
  }
  return sgf + ')';
}

}  // namespace kiai::go
