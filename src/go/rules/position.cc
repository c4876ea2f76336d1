#include "go/rules/position.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace kiai::go {
namespace {

constexpr int kCycleOccurrences = 3;

std::uint64_t situation_of(std::uint64_t board_hash, Color to_move) {
  return (board_hash << 1) | (to_move == Color::kWhite ? 1 : 0);
}

bool holds_key(const std::vector<std::uint64_t>& keys, std::uint64_t key) {
  return std::ranges::find(keys, key) != keys.end();
}

// The history's filter is a Bloom filter, in which a board sets three bits.
template <std::size_t Bits>
void add_to_filter(std::bitset<Bits>& filter, std::uint64_t hash) {
  for (const int shift : {0, 16, 32}) filter[(hash >> shift) % Bits] = true;
}

template <std::size_t Bits>
bool passes_filter(const std::bitset<Bits>& filter, std::uint64_t hash) {
  bool passes = true;
  for (const int shift : {0, 16, 32}) passes &= filter[(hash >> shift) % Bits];
  return passes;
}

}  // namespace

Position::Position(Board board, const Rules& rules, Color to_move)
    : board_(std::move(board)), rules_(rules), to_move_(to_move) {
  for (Point point = 0; point < board_.area(); ++point) {
    black_extra_stones_ += sign_of(board_.at(point));
  }
  remember();
}

std::uint64_t Position::key() const {
  auto fields = static_cast<std::int64_t>(white_bonus() / kButtonPoints);
  fields = fields * 2 + static_cast<int>(button_available());
  fields = fields * 2 + static_cast<int>(pass_would_repeat());
  fields = fields * (kNoMove + 1) + ko_point_;
  fields = fields * 4 + (has_no_result() ? 3 : is_over() ? 2 : passes_);
  return situation() ^ encore_.phase_key() ^ scramble(fields);
}

std::span<const Move> Position::legal_moves(MoveBuffer& buffer) const {
  std::size_t count = 0;
  const PointSet doubtful = doubtful_points();
  PointSet legal = board_.points_of(Color::kEmpty) - doubtful;
  doubtful.for_each([&](Point point) {
    if (is_legal(point)) legal.set(point);
  });
  legal.for_each([&](Point point) { buffer[count++] = point; });
  buffer[count++] = kPass;
  return {buffer.data(), count};
}

PointSet Position::doubtful_points() const {
  if (phase() > 0) return board_.geometry().all_points();
  const PointSet& empty = board_.points_of(Color::kEmpty);
  return empty - (board_.geometry().around(empty) - board_.ever_occupied());
}

PointSet Position::ko_banned_points() const {
  PointSet banned;
  doubtful_points().for_each([&](Point point) {
    if (is_ko_banned(point)) banned.set(point);
  });
  return banned;
}

bool Position::may_fill(Point point) const {
  if (point == ko_point_) return false;
  if (board_.is_suicide(point, to_move_)) {
    return !is_banned_suicide(point) && !repeats_history(point);
  }
  // A board with a stone here can only recur if a stone stood here before.
  return !board_.ever_occupied()[point] || !repeats_history(point);
}

bool Position::is_banned_suicide(Point point) const {
  const auto is_own = [&](Point neighbor) { return board_.at(neighbor) == to_move_; };
  return board_.is_suicide(point, to_move_) &&
         (!rules_.suicide || std::ranges::none_of(board_.neighbors(point), is_own));
}

bool Position::is_legal_in_encore(Point point) const {
  if (encore_.mark_cleared_by(board_, point, to_move_) != kNoMove) return true;
  return board_.at(point) == Color::kEmpty && !is_banned_suicide(point) && !is_ko_banned(point);
}

bool Position::is_ko_banned(Point point) const {
  if (board_.at(point) != Color::kEmpty) return false;
  if (phase() == 0) return !may_fill(point) && !is_banned_suicide(point);
  return board_.ko_captured_by(point, to_move_) != kNoMove &&
         holds_key(once_a_phase_, ko_capture_key(point));
}

bool Position::repeats_history(Point point) const {
  if (rules_.ko == KoRule::kSimple) return false;
  const std::uint64_t hash = board_.hash_after(point, to_move_);
  if (!passes_filter(history_filter_, hash)) return false;
  const std::uint64_t next = situation_of(hash, opponent(to_move_));
  const std::uint64_t ignored = rules_.ko == KoRule::kPositional ? 1 : 0;
  return std::ranges::any_of(
      history_, [&](std::uint64_t earlier) { return (earlier | ignored) == (next | ignored); });
}

bool Position::pass_would_repeat() const { return holds_key(once_a_phase_, situation()); }

std::uint64_t Position::situation() const {
  return situation_of(board_.hash() ^ encore_.marks_key(), to_move_);
}

std::uint64_t Position::ko_capture_key(Point point) const {
  return derive_seed(situation_of(board_.hash(), to_move_), point);
}

void Position::play(Move move) {
  play_without_encore(move);
  if (ending_ == Ending::kPasses && !is_in_last_phase()) begin_next_phase();
}

void Position::play_without_encore(Move move) {
  RecentTurns::Turn turn{
      .board_hash = board_.hash(), .move = move, .ko_point = ko_point_, .mover = to_move_};
  ko_point_ = kNoMove;
  ending_ = Ending::kNone;
  if (move == kPass) {
    pass();
  } else {
    place(turn);
  }
  recent_.push(turn);
  ++move_count_;
  to_move_ = opponent(to_move_);
  const bool may_be_cycle = can_cycle() && passes_filter(history_filter_, board_.hash());
  remember();
  if (may_be_cycle && std::ranges::count(history_, situation()) >= kCycleOccurrences) {
    ending_ = Ending::kCycle;
  }
  regular_turns_ = is_over() ? 1 : regular_turns_ + 1;
}

void Position::pass() {
  if (button_available()) {
    button_taker_ = to_move_;
    forget_history();
    return;
  }
  if (pass_would_end_phase()) ending_ = Ending::kPasses;
  ++passes_;
  if (!can_cycle()) return;
  if (!pass_would_repeat()) once_a_phase_.push_back(situation());
  forget_history();
}

void Position::place(RecentTurns::Turn& turn) {
  const Point point = turn.move;
  passes_ = 0;
  if (phase() > 0) {
    const Point marked = encore_.mark_cleared_by(board_, point, to_move_);
    if (marked != kNoMove) return encore_.toggle_mark(marked);
    if (board_.ko_captured_by(point, to_move_) != kNoMove) {
      once_a_phase_.push_back(ko_capture_key(point));
      encore_.toggle_mark(point);
    }
  }
  const Board::Removed removed = board_.place(point, to_move_);
  turn.placed = true;
  turn.suicided = removed.suicided > 0;
  turn.captured_sides = removed.captured_sides;
  const int mover = to_move_ == Color::kWhite ? 1 : 0;
  captures_[mover] += removed.captured;
  captures_[1 - mover] += removed.suicided;
  if (phase() < Encore::kLastPhase) black_extra_stones_ += sign_of(to_move_);
  if (phase() > 0) {
    encore_.drop_marks_of_captured(board_);
  } else if (removed.captured == 1 && board_.is_lone(point) && board_.liberties(point) == 1) {
    ko_point_ = removed.last_captured;
  }
}

void Position::begin_next_phase() {
  encore_.begin_next_phase(board_);
  ending_ = Ending::kNone;
  passes_ = 0;
  regular_turns_ = 0;
  once_a_phase_.clear();
  forget_history();
  remember();
}

void Position::set_to_move(Color color) {
  if (color == to_move_) return;
  to_move_ = color;
  ko_point_ = kNoMove;
  if (!holds_key(history_, situation())) remember();
}

void Position::restart(Board board, Color to_move) {
  Position edited(std::move(board), rules_, to_move);
  edited.handicap_ = handicap_;
  edited.captures_ = captures_;
  edited.black_extra_stones_ += captures(Color::kWhite) - captures(Color::kBlack);
  *this = std::move(edited);
}

void Position::remember() {
  history_.push_back(situation());
  add_to_filter(history_filter_, board_.hash());
}

void Position::forget_history() {
  history_.clear();
  history_filter_.reset();
}

float Position::white_bonus() const {
  int points = rules_.scoring == Scoring::kTerritory ? black_extra_stones_ : 0;
  if (handicap_ >= 2 && rules_.handicap_bonus != HandicapBonus::kNone) {
    points += rules_.handicap_bonus == HandicapBonus::kN ? handicap_ : handicap_ - 1;
  }
  return static_cast<float>(points) - kButtonPoints * sign_of(button_taker_);
}

int Position::history_length() const {
  return std::min({kRecentMoves, regular_turns_, recent_.alternating(to_move_)});
}

std::optional<Ownership> Position::stones_before(int turns_ago) const {
  if (turns_ago > move_count_) return std::nullopt;
  return recent_.take_back(board_, turns_ago);
}

Board Position::board_before(int turns_ago) const {
  return {size(), recent_.take_back(board_, turns_ago)};
}

std::uint64_t Position::board_hash_before(int turns_ago) const {
  const int ago = std::min(turns_ago, move_count_);
  return ago == 0 ? board_.hash() : recent_[ago - 1].board_hash;
}

Point Position::ko_point_before(int turns_ago) const {
  return turns_ago == 0 ? ko_point_ : recent_[turns_ago - 1].ko_point;
}

}  // namespace kiai::go
