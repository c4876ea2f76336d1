// The rules a second time, as plainly as they can be written: every earlier state is kept whole,
// and nothing is hashed. Shares no logic with src/go.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "go/rules/naive_board.h"
#include "go/rules/rules.h"

namespace kiai::test {

struct NaiveGo {
  struct State {
    NaiveBoard board;
    char mover = 'X';
    std::set<int> marked;

    bool operator==(const State&) const = default;
  };

  NaiveGo(go::BoardSize size, const go::Rules& game_rules)
      : rules(game_rules), now{{size.width, std::string(size.area(), '.')}}, button(rules.button) {}

  int lost(char color) { return placed[color] - std::ranges::count(now.board.marks, color); }
  bool has_superko() const { return rules.ko != go::KoRule::kSimple && phase == 0; }
  bool pass_repeats() const { return !has_superko() && std::ranges::count(passed_in, now) > 0; }
  bool pass_ends_phase() const { return passes > 0 || pass_repeats(); }

  bool is_banned_suicide(int point) const {
    const NaiveBoard after = now.board.after(point, now.mover);
    return after.marks[point] == '.' && (!rules.suicide || after == now.board);
  }

  // The stone that a move here takes as a ko, which is one that could be taken straight back; or
  // -1.
  int ko_taken_by(int point) const {
    if (now.board.marks[point] != '.') return -1;
    const NaiveBoard after = now.board.after(point, now.mover);
    for (const int next : after.neighbors(point)) {
      const bool is_taken = after.marks[next] == '.' && after.marks[point] != '.';
      if (is_taken && after.after(next, other_mark(now.mover)) == now.board) return next;
    }
    return -1;
  }

  // The stone whose mark a move here clears, or -1.
  int mark_cleared_by(int point) const {
    for (const int stone : now.marked) {
      if (now.board.marks[stone] == now.mover) continue;
      const bool in_atari =
          now.board.connected(stone).size() == 1 && now.board.liberties(stone) == 1;
      if (point == stone ? in_atari : ko_taken_by(point) == stone) return stone;
    }
    return -1;
  }

  bool is_ko_banned(int point) const {
    if (now.board.marks[point] != '.' || is_banned_suicide(point)) return false;
    if (phase > 0) return ko_captures.contains({now.board.marks, point, now.mover});
    const NaiveBoard after = now.board.after(point, now.mover);
    if (!has_superko()) return boards.size() > 1 && after == boards.end()[-2];
    return std::ranges::any_of(seen, [&](const State& earlier) {
      return earlier.board == after &&
             (rules.ko == go::KoRule::kPositional || earlier.mover != now.mover);
    });
  }

  bool is_legal(int point) const {
    return mark_cleared_by(point) >= 0 ||
           (now.board.marks[point] == '.' && !is_banned_suicide(point) && !is_ko_banned(point));
  }

  void play(go::Move move) {
    const bool ends_phase = move == go::kPass && pass_ends_phase();
    if (move == go::kPass) {
      pass();
    } else {
      place(move);
    }
    now.mover = other_mark(now.mover);
    boards.push_back(now.board);
    seen.push_back(now);
    ++turns_in_phase;
    no_result = !has_superko() && std::ranges::count(seen, now) >= 3;
    over = no_result || (ends_phase && (rules.scoring == go::Scoring::kArea || phase == 2));
    if (over) turns_in_phase = 1;
    if (ends_phase && !over) begin_next_phase();
  }

  void pass() {
    if (button || !has_superko()) seen.clear();
    if (std::exchange(button, false)) {
      bonus += now.mover == 'O' ? 0.5F : -0.5F;
    } else {
      passed_in.push_back(now);
      ++passes;
    }
  }

  void place(int point) {
    passes = 0;
    if (now.marked.erase(mark_cleared_by(point)) > 0) return;
    if (phase > 0 && ko_taken_by(point) >= 0) {
      ko_captures.emplace(now.board.marks, point, now.mover);
      now.marked.insert(point);
    }
    now.board = now.board.after(point, now.mover);
    std::erase_if(now.marked, [&](int stone) { return now.board.marks[stone] == '.'; });
    ++placed[now.mover];
    if (rules.scoring == go::Scoring::kTerritory && phase < 2) bonus += now.mover == 'X' ? 1 : -1;
  }

  void begin_next_phase() {
    if (++phase == 2) phase_two = now.board.marks;
    passes = turns_in_phase = 0;
    now.marked.clear();
    passed_in.clear();
    ko_captures.clear();
    seen = {now};
  }

  // The owners of the points and Black's lead, if the game stops here.
  std::pair<std::string, float> result() const {
    const NaiveBoard& stones = now.board;
    const NaiveBoard basic = stones.basic_area(rules.suicide);
    NaiveBoard owners = basic;
    int tax = 0;
    for (const char player : {'X', 'O'}) {
      for (const NaiveBoard::Points& group : basic.components(player)) {
        const bool is_seki =
            basic.reaches(group[0], '.') || std::ranges::any_of(group, [&](int at) {
              return stones.marks[at] == player && stones.liberties(at) == 1;
            });
        if (is_seki) owners.paint(group, '.');
        if (!is_seki && rules.tax == go::Tax::kAll) tax += player == 'X' ? 2 : -2;
      }
    }
    for (int point = 0; point < stones.area(); ++point) {
      if (owners.marks[point] == '.')
        owners.marks[point] = owner_in_seki(point, basic.marks[point]);
    }
    const float last_button = !button ? 0 : now.mover == 'O' ? 0.5F : -0.5F;
    return {owners.marks,
            static_cast<float>(owners.lead() - tax) - rules.komi - bonus - last_button};
  }

  char owner_in_seki(int point, char basic) const {
    const char stone = now.board.marks[point];
    if (rules.scoring == go::Scoring::kArea) {
      return rules.tax == go::Tax::kNone || stone == basic ? basic : '.';
    }
    if (rules.tax == go::Tax::kNone && stone != basic) return basic;
    return phase < 2 || phase_two[point] == stone ? stone : '.';
  }

  go::Rules rules;
  State now;
  bool button;
  bool over = false;
  bool no_result = false;
  int phase = 0;
  int passes = 0;
  int turns_in_phase = 0;
  float bonus = 0;
  std::string phase_two;
  std::map<char, int> placed;
  std::vector<NaiveBoard> boards{now.board};  // After every turn.
  std::vector<State> seen{now};               // Those that count for superko or for a long cycle.
  std::vector<State> passed_in;
  std::set<std::tuple<std::string, int, char>> ko_captures;
};

}  // namespace kiai::test
