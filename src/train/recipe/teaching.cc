#include "train/recipe/teaching.h"

#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "base/options/config_file.h"
#include "go/notation.h"
#include "go/rules/handicap.h"

namespace kiai::train {
namespace {

// Labels do not depend on how a game went on, so no move needs care, and no row grows stale. A
// review needs the lead in decided games too.
constexpr std::string_view kWithAnyTeacher = R"(
  opening-share = 0
  decided-win-rate = 0
  weak-share = 0.15
  ladder-share = 0.1
  memory = "sliding"
)";

// Forks bring odd positions at a fair komi, however one-sided the game before was.
constexpr std::string_view kWithAnyKomi = R"(
  komi-spread = 2
  wide-komi-share = 0.15
  fork-share = 0.15
  fork-depth = 0.25
)";

constexpr auto kSmallerBoards = std::to_array<selfplay::BoardShare>({
    {{7, 7}, 0.02},
    {{8, 8}, 0.02},
    {{7, 9}, 0.02},
    {{9, 9}, 0.08},
    {{11, 11}, 0.02},
    {{13, 9}, 0.02},
    {{13, 13}, 0.08},
    {{10, 16}, 0.02},
    {{16, 16}, 0.02},
    {{19, 14}, 0.02},
});

}  // namespace

Settings taught_net_defaults(const net::NetTraits& teacher, const Recipe& recipe) {
  Settings defaults;
  // Any other teacher would leave a net that claims to know rules which it has never seen.
  if (teacher.reads_rules && can_be_extended(recipe.shape)) defaults["extended-net"] = "true";
  if (teacher.only_size) defaults["size"] = go::format_board_size(*teacher.only_size);
  return defaults;
}

Settings taught_game_defaults(const net::NetTraits& teacher, const Recipe& recipe) {
  Settings defaults = parse_config(kWithAnyTeacher);
  // Close games draw their moves from the prior, which would waste a search.
  if (recipe.simulations == kAutomatic) defaults["close-share"] = "0.8";
  if (teacher.only_komi) {
    defaults["komi"] = fmt::format("{}", *teacher.only_komi);
    defaults["komi-spread"] = "0";
  }
  // A net that is not told the rules may have learnt only one board, and few values of the komi.
  if (!teacher.reads_rules) {
    defaults["other-rules-share"] = "0";
  } else if (recipe.shape.family == net::NetShape::Family::kKiai) {
    defaults.merge(parse_config(kWithAnyKomi));
    // A folder of openings would have to serve the other boards too.
    if (!recipe.selfplay.start.book.is_folder()) {
      defaults["other-sizes"] = selfplay::boards_within(recipe.selfplay.size, kSmallerBoards);
    }
    if (go::max_fixed_handicap(recipe.selfplay.size) > 0) defaults["handicap-share"] = "0.1";
  }
  return defaults;
}

void check_teacher(const net::NetTraits& teacher, const Recipe& recipe) {
  for (const go::BoardSize size : recipe.selfplay.sizes()) {
    if (teacher.only_size.value_or(size) == size) continue;
    throw UsageError(fmt::format(
        "the teacher plays only on {}, and this run has games on {}; choose another teacher, or "
        "train on that board alone",
        go::format_board_size(*teacher.only_size), go::format_board_size(size)));
  }
  if (const std::string settings = recipe.selfplay.settings_beyond_plain_rules();
      !teacher.reads_rules && !settings.empty()) {
    throw UsageError(
        fmt::format("the teacher is not told the rules, so it cannot label games with {}; choose "
                    "one of KataGo's or an extended net, or keep to plain area scoring",
                    settings));
  }
}

}  // namespace kiai::train
