#include "net/inputs/katago_inputs.h"

#include <algorithm>
#include <array>

#include "go/counting/scoring.h"
#include "go/tactics/ladder.h"
#include "net/inputs/codec_parts.h"

namespace kiai::net::katago {
namespace {

// The planes of each point, before any symmetry.
using Words = std::array<std::uint32_t, go::kMaxArea>;

constexpr std::uint32_t plane_bit(int plane) { return 1U << plane; }
constexpr float flag(bool condition) { return condition ? 1 : 0; }

// By colour: `own_plane` for the mover's, and the plane after it for the opponent's.
std::array<std::uint32_t, 3> planes_by_color(int own_plane, go::Color mover) {
  std::array<std::uint32_t, 3> bits{0, plane_bit(own_plane + 1), plane_bit(own_plane + 1)};
  bits[static_cast<int>(mover)] = plane_bit(own_plane);
  return bits;
}

void set_board(const go::Position& position, const go::Ownership& owners, Words& words) {
  constexpr std::array<std::uint32_t, 5> kByLiberties{
      0, plane_bit(kOneLiberty), plane_bit(kTwoLiberties), plane_bit(kThreeLiberties), 0};
  const auto by_stone = planes_by_color(kOwnStone, position.to_move());
  const auto by_owner = planes_by_color(kOwnArea, position.to_move());
  const go::Board& board = position.board();
  for (go::Point point = 0, end = board.area(); point < end; ++point) {
    words[point] = plane_bit(kOnBoard) | by_stone[static_cast<int>(board.at(point))] |
                   kByLiberties[std::min(board.liberties(point), 4)] |
                   by_owner[static_cast<int>(owners[point])];
  }
}

void add_encore(const go::Position& position, Words& words) {
  const auto by_stone = planes_by_color(kOwnStoneAtPhaseTwo, position.to_move());
  for (go::Point point = 0; point < position.board().area(); ++point) {
    if (position.is_recapture_blocked(point)) words[point] |= plane_bit(kRecaptureBlocked);
    words[point] |= by_stone[static_cast<int>(position.stone_at_phase_two(point))];
  }
}

void add_plane(const go::PointSet& points, int plane, Words& words) {
  points.for_each([&](go::Point point) { words[point] |= plane_bit(plane); });
}

// Where the history runs out, the oldest board that is shown stands in.
void add_ladders(const go::Position& position, int history, Words& words) {
  go::Ladders ladders = go::recall_ladders(position, 0);
  add_plane(ladders.starts(position.to_move()), kStartsLadder, words);
  for (int ago = 0; kLaddered + ago < kStartsLadder; ++ago) {
    if (ago > 0 && ago <= history) ladders = go::recall_ladders(position, ago);
    add_plane(ladders.stones, kLaddered + ago, words);
  }
}

void add_moves(const go::Position& position, int history, Words& words, std::span<float> globals) {
  for (int ago = 0; ago < history; ++ago) {
    const go::Move move = position.recent_move(ago);
    if (move == go::kPass) {
      globals[kLastMovePassed + ago] = 1;
    } else {
      words[move] |= plane_bit(kLastMove + ago);
    }
  }
}

void add_rules(const go::Position& position, std::span<float> globals) {
  const go::Rules& rules = position.rules();
  const int area = position.board().area();
  const auto reach = static_cast<float>(area + 20);
  const float komi = std::clamp(mover_komi(position), -reach, reach);
  globals[kKomi] = komi / 20;
  if (position.is_in_last_phase()) globals[kKomiParity] = komi_parity(komi, area);
  if (rules.ko != go::KoRule::kSimple) {
    globals[kSuperko] = 1;
    globals[kSuperkoKind] = rules.ko == go::KoRule::kPositional ? 0.5F : -0.5F;
  }
  globals[kSuicide] = flag(rules.suicide);
  globals[kTerritory] = flag(rules.scoring == go::Scoring::kTerritory);
  globals[kSekiTax] = flag(rules.tax != go::Tax::kNone);
  globals[kGroupTax] = flag(rules.tax == go::Tax::kAll);
  globals[kEncore] = flag(position.phase() >= 1);
  globals[kSecondEncore] = flag(position.phase() == 2);
  globals[kButton] = flag(position.button_available());
}

}  // namespace

void encode(const go::Position& position, int symmetry, const NetHints& hints,
            bool pass_alive_as_if_suicide, NetInput input) {
  const go::ScoredArea area = go::scored_area(position, pass_alive_as_if_suicide);
  const bool is_hidden = hides_history(position, hints, pass_alive_as_if_suicide);
  const int history = is_hidden ? 0 : std::min(position.history_length(), hints.history_limit);

  std::ranges::fill(input.globals.first(kGlobals), 0.0F);
  add_rules(position, input.globals);
  input.globals[kPassEndsPhase] = flag(!is_hidden && position.pass_would_end_phase());
  if (hints.playout_advantage != 0) {
    input.globals[kHasPlayoutAdvantage] = 1;
    input.globals[kPlayoutAdvantage] = hints.playout_advantage / 2;
  }

  Words words{};
  set_board(position, area.owners, words);
  add_plane(position.ko_banned_points(), kKoBanned, words);
  if (position.phase() > 0) add_encore(position, words);
  add_moves(position, history, words, input.globals);
  add_ladders(position, history, words);

  const std::span<const go::Point> turned = position.board().geometry().symmetry(symmetry);
  for (std::size_t point = 0; point < turned.size(); ++point) {
    input.points[turned[point]] = words[point];
  }
}

}  // namespace kiai::net::katago
