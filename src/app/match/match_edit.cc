#include "app/match/match_edit.h"

#include <fmt/format.h>

#include "app/match/clocks.h"
#include "app/match/count.h"
#include "go/counting/counting.h"
#include "go/notation.h"

namespace kiai::app {
namespace {

using MatchPhase = MatchState::Phase;

constexpr int kTurnsBeforeResigning = 3;

}  // namespace

std::optional<int> before_last_move(const library::SavedGame& game, const MatchState& state) {
  for (int node = state.node_in(game); node > 0; node = game[node].parent) {
    if (game[node].play && game[node].play->color == state.human) return game[node].parent;
  }
  return std::nullopt;
}

MatchEdit::MatchEdit(library::Edit& edit)
    : edit_(edit),
      game_(edit.game()),
      state_(read_match_state(game_.tree().root())),
      node_(state_.node_in(game_)) {}

bool MatchEdit::is_humans_turn() const { return state_.is_turn_of(state_.human, game_); }

void MatchEdit::play(go::Move move, double seconds) {
  const go::Color color = game_[node_].to_move;
  search::Clock clock = clock_at(game_, node_, color, state_);
  if (!clock.spend(seconds)) return lose(color, 'T');
  go::Game after = game_.game_at(node_);
  const library::NodeId parent = game_[node_].id;
  node_ = edit_.play(node_, color, {&move, 1});
  edit_.promote(node_);
  write_time_left(clock, color, edit_.tree().nodes[node_]);
  state_.at = library::id_of_child(parent, edit_.tree().nodes[node_]);

  after.play(color, move);
  if (after.position().has_no_result()) return finish(go::kNoResult);
  if (after.position().is_over()) {
    state_.phase = MatchPhase::kCounting;
  } else if (color == state_.human && state_.teaches_above > 0) {
    state_.phase = MatchPhase::kJudging;
  }
}

void MatchEdit::play_for_engine(go::Move move, bool is_hopeless, double seconds) {
  state_.hopeless_turns = is_hopeless ? state_.hopeless_turns + 1 : 0;
  const bool ends_game =
      move == go::kPass && game_[node_].play && game_[node_].play->move == go::kPass;
  if (state_.hopeless_turns >= kTurnsBeforeResigning && !state_.plays_out && !ends_game) {
    return lose(go::opponent(state_.human), 'R');
  }
  play(move, seconds);
}

void MatchEdit::go_on() {
  state_.phase = MatchPhase::kPlaying;
  state_.lesson = nullptr;
}

void MatchEdit::lose(go::Color loser, char how) {
  finish(fmt::format("{}+{}", loser == go::Color::kBlack ? 'W' : 'B', how));
}

void MatchEdit::toggle_dead(go::Point point) {
  const go::Board board = game_.game_at(node_).position().board();
  if (!state_.dead || board.at(point) == go::Color::kEmpty) return;
  go::PointSet dead = stones_among(*state_.dead, board);
  const bool was_dead = dead[point];
  board.for_each_stone(point,
                       [&](go::Point stone) { was_dead ? dead.reset(stone) : dead.set(stone); });
  state_.dead->clear();
  dead.for_each([&](go::Point stone) { state_.dead->push_back(stone); });
}

void MatchEdit::accept_count() {
  if (!state_.dead) return;
  const go::Position position = game_.game_at(node_).position();
  finish(go::format_result(
      go::count_without(position, stones_among(*state_.dead, position.board())).black_lead));
}

// Other programs show the main line, so it must end where the game did.
void MatchEdit::finish(const std::string& result) {
  const std::vector<int>& children = edit_.tree().nodes[node_].children;
  const bool goes_on = !children.empty() && game_[children.front()].play;
  edit_.promote(goes_on ? edit_.tree().add_child(node_) : node_);
  edit_.set_info("RE", result);
  state_.phase = MatchPhase::kFinished;
  state_.lesson = nullptr;
}

void MatchEdit::reopen() {
  const std::string result = game_.tree().root().text("RE");
  edit_.set_info("RE", "");
  const std::vector<int>& children = game_.tree().nodes[node_].children;
  if (!children.empty() && game_.tree().nodes[children.front()] == go::SgfNode())
    edit_.cut(children.front());
  if (result.ends_with("+T")) state_.clock = "none";
  state_.plays_out |= state_.hopeless_turns >= kTurnsBeforeResigning;
  state_.phase = state_.dead ? MatchPhase::kCounting : MatchPhase::kPlaying;
}

void MatchEdit::undo() {
  if (state_.phase == MatchPhase::kFinished) {
    reopen();
    if (game_.tree().root().text("RE") != go::kNoResult) return;
  }
  const std::optional<int> earlier = before_last_move(game_, state_);
  if (!earlier) return;
  node_ = *earlier;
  state_.at = game_[node_].id;
  state_.dead.reset();
  state_.hopeless_turns = 0;
  go_on();
}

void MatchEdit::commit() {
  ++state_.serial;
  write_match_state(state_, edit_.tree().root());
}

}  // namespace kiai::app
