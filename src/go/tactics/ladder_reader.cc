#include "go/tactics/ladder_reader.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace kiai::go {
namespace {

// A reading that tries this many moves counts as an escape.
constexpr int kLadderMoveBudget = 25'000;

}  // namespace

LadderReader::LadderReader(const Board& board)
    : board_(board), horizon_{.moves = board.area() * 3 / 2} {}

std::array<Point, 2> LadderReader::liberties_of(Point stone) {
  const Liberties liberties = board_.liberties(board_.spot_of(stone), 2);
  return {board_.point_of(liberties.spots[0]), board_.point_of(liberties.spots[1])};
}

bool LadderReader::is_caught(Point stone) {
  aim_at(stone);
  return defender_loses(board_.liberties(prey_, 1).spots[0], LadderBoard::kNoSpot, 0);
}

bool LadderReader::is_caught_by(Point stone, Point atari) {
  // The reading starts after the atari, with any ko ban lifted.
  const auto played =
      board_.play(board_.spot_of(atari), opponent(board_.at(board_.spot_of(stone))));
  if (!played) return false;
  const bool caught = is_caught(stone);
  board_.undo(played);
  return caught;
}

bool LadderReader::is_caught_running(Point stone) {
  aim_at(stone);
  const auto played = board_.play(board_.liberties(prey_, 1).spots[0], defender_);
  if (!played) return false;
  const bool caught = attacker_wins(LadderBoard::kNoSpot, 1, played.ko);
  board_.undo(played);
  return caught;
}

void LadderReader::aim_at(Point stone) {
  prey_ = board_.spot_of(stone);
  defender_ = board_.at(prey_);
  attacker_ = opponent(defender_);
  moves_left_ = kLadderMoveBudget;
}

bool LadderReader::defender_loses(Spot liberty, Spot tip, int depth) {
  if (depth >= horizon_.moves) return horizon_.is_caught;
  if (extension_frees(liberty)) return false;
  const LadderBoard::Many captures = find_captures(tip);
  for (const Spot capture : captures) {
    if (capture != liberty && !defence_fails(capture, false, depth)) return false;
  }
  const bool is_plain = captures.count == 0 && board_.count_neighbors(liberty, defender_) == 1;
  return defence_fails(liberty, is_plain, depth);
}

bool LadderReader::defence_fails(Spot move, bool is_plain, int depth) {
  if (--moves_left_ < 0) return false;
  const auto played = board_.play(move, defender_);
  if (!played) return true;
  const Spot tip = is_plain && played.captured == 0 ? move : LadderBoard::kNoSpot;
  const bool fails = attacker_wins(tip, depth + 1, played.ko);
  board_.undo(played);
  return fails;
}

bool LadderReader::attacker_wins(Spot tip, int depth, Spot banned) {
  if (depth >= horizon_.moves) return horizon_.is_caught;
  const Liberties liberties = tip == LadderBoard::kNoSpot ? board_.liberties(prey_, 3)
                                                          : board_.neighbors(tip, Color::kEmpty);
  if (liberties.count != 2) return liberties.count < 2;

  // The liberty with more room behind it is the likelier atari.
  Spot wide = liberties.spots[0];
  Spot narrow = liberties.spots[1];
  const auto room = [&](Spot spot) { return board_.count_neighbors(spot, Color::kEmpty); };
  if (room(wide) < room(narrow)) std::swap(wide, narrow);
  if (room(wide) == 0 && is_double_ko_death(liberties)) return true;

  const auto works = [&](Spot move, Spot other) {
    return move != banned && attack_works(move, other, tip, depth);
  };
  const int gap = std::abs(wide - narrow);
  if (room(wide) >= 3 && gap != 1 && gap != LadderBoard::kStride) {
    return room(narrow) < 3 && works(wide, narrow);
  }
  return works(wide, narrow) || works(narrow, wide);
}

bool LadderReader::attack_works(Spot move, Spot other_liberty, Spot tip, int depth) {
  if (--moves_left_ < 0) return false;
  const auto played = board_.play(move, attacker_);
  if (!played) return false;
  // The defender is taken to win any ko that the attacker needs.
  const bool works =
      played.ko == LadderBoard::kNoSpot && defender_loses(other_liberty, tip, depth + 1);
  board_.undo(played);
  return works;
}

// The points at which the defender takes a chain that touches the prey.
LadderBoard::Many LadderReader::find_captures(Spot tip) {
  const bool whole_chain = tip == LadderBoard::kNoSpot;
  return board_.captures_beside(whole_chain ? prey_ : tip, whole_chain);
}

// Whether extending is sure to give three liberties.
bool LadderReader::extension_frees(Spot liberty) {
  int gained = board_.count_neighbors(liberty, Color::kEmpty);
  if (gained >= 3) return true;
  if (const LadderBoard::Few joined = board_.neighbors(liberty, defender_); joined.count > 1) {
    for (const Spot stone : joined) gained = std::max(gained, board_.liberties(stone, 4).count - 1);
  }
  const LadderBoard::Few attackers = board_.neighbors(liberty, attacker_);
  if (gained >= 3 || gained + attackers.count < 3) return gained >= 3;
  for (const Spot stone : attackers) {
    gained += static_cast<int>(board_.last_liberty(stone) != LadderBoard::kNoSpot);
  }
  return gained >= 3;
}

// Both liberties are kos for the attacker, and the defender can neither connect out nor capture.
bool LadderReader::is_double_ko_death(const Liberties& liberties) {
  const auto holds_after = [&](Spot move, Color color, auto condition) {
    const auto played = board_.play(move, color);
    const bool holds = condition(played);
    if (played) board_.undo(played);
    return holds;
  };
  const auto takes_ko = [](const LadderBoard::Played& played) {
    return played.ko != LadderBoard::kNoSpot;
  };
  const auto stays_short = [&](const LadderBoard::Played& played) {
    return !played || board_.liberties(prey_, 3).count <= 2;
  };
  const auto is_dead_end = [&](Spot liberty) {
    return holds_after(liberty, attacker_, takes_ko) &&
           holds_after(liberty, defender_, stays_short);
  };
  return is_dead_end(liberties.spots[0]) && is_dead_end(liberties.spots[1]) &&
         find_captures(LadderBoard::kNoSpot).count == 0;
}

}  // namespace kiai::go
