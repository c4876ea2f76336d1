// Random games under random rules, played on Position and on the naive rules side by side.
#include <gtest/gtest.h>

#include <map>

#include "go/counting/scoring.h"
#include "go/random_play.h"
#include "go/rules/naive_go.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

std::string marks_of(const Ownership& owners, int area) {
  std::string marks(area, '.');
  std::ranges::transform(owners.begin(), owners.begin() + area, marks.begin(), mark_of);
  return marks;
}

class AgreesWithNaiveRules : public testing::Test {
 protected:
  // Play goes on after the end, as it may in a record.
  void play_game(BoardSize size, const Rules& rules, int turns, int check_every) {
    SCOPED_TRACE(format_rules(rules));
    Position position(size, rules);
    NaiveGo naive(size, rules);
    const double pass_rate = random.chance(0.5) ? 0.2 : 0;
    const bool keep_eyes = random.chance(0.5);
    for (int turn = 1; turn <= turns && !HasFailure(); ++turn) {
      const Move move =
          random.chance(pass_rate) ? kPass : random_stone(position, random, keep_eyes);
      position.play(move);
      naive.play(move);
      expect_same_state(position, naive);
      expect_same_past(position, naive, random.below(RecentTurns::kLength + 1));
      if (turn % check_every == 0) expect_same_moves(position, naive);
      if (turn == turns || random.below(8 * check_every) == 0) expect_same_score(position, naive);
    }
  }

  void expect_same_state(const Position& position, NaiveGo& naive) {
    ASSERT_EQ(marks_of(position.board().stones(), position.size().area()), naive.now.board.marks);
    ASSERT_EQ(position.captures(Color::kBlack), naive.lost('O'));
    ASSERT_EQ(position.captures(Color::kWhite), naive.lost('X'));
    ASSERT_EQ(position.phase(), naive.phase);
    ASSERT_EQ(position.is_over(), naive.over);
    ASSERT_EQ(position.has_no_result(), naive.no_result);
    ASSERT_EQ(position.pass_would_end_phase(), naive.pass_ends_phase());
    ASSERT_EQ(position.button_available(), naive.button);
    ASSERT_EQ(position.white_bonus(), naive.bonus);
    ASSERT_EQ(position.history_length(), std::min(naive.turns_in_phase, 5));
    const auto probe = static_cast<Point>(random.below(position.size().area()));
    ASSERT_EQ(position.board().liberties(probe), naive.now.board.liberties(probe));
    met["no result"] += static_cast<int>(naive.no_result);
    met["repeated pass"] += static_cast<int>(naive.passes == 0 && naive.pass_repeats());
  }

  void expect_same_past(const Position& position, const NaiveGo& naive, int ago) {
    ASSERT_EQ(position.stones_before(ago).has_value(), ago < std::ssize(naive.boards));
    if (ago >= std::ssize(naive.boards)) return;
    const NaiveBoard& expected = naive.boards.rbegin()[ago];
    ASSERT_EQ(marks_of(*position.stones_before(ago), expected.area()), expected.marks);
    const auto probe = static_cast<Point>(random.below(expected.area()));
    ASSERT_EQ(position.board_before(ago).liberties(probe), expected.liberties(probe));
    ASSERT_EQ(position.board_hash_before(ago), position.board_before(ago).hash());
  }

  void expect_same_moves(const Position& position, const NaiveGo& naive) {
    std::vector<Move> expected;
    const PointSet banned_points = position.ko_banned_points();
    for (Point point = 0; point < position.size().area(); ++point) {
      const bool banned = naive.is_ko_banned(point);
      ASSERT_EQ(position.is_ko_banned(point), banned) << draw(position.board()) << point;
      ASSERT_EQ(banned_points[point], banned);
      ASSERT_EQ(position.is_recapture_blocked(point), naive.now.marked.contains(point));
      if (naive.is_legal(point)) expected.push_back(point);
      met[naive.phase > 0 ? "encore ban" : "ko ban"] += static_cast<int>(banned);
    }
    expected.push_back(kPass);
    MoveBuffer buffer;
    const std::span<const Move> legal = position.legal_moves(buffer);
    ASSERT_EQ(std::vector(legal.begin(), legal.end()), expected) << draw(position.board());
  }

  void expect_same_score(const Position& position, const NaiveGo& naive) {
    const NaiveBoard plain = naive.now.board.tromp_taylor_area();
    ASSERT_EQ(black_lead(position), plain.lead() - naive.rules.komi - naive.bonus);
    const auto [owners, lead] = naive.result();
    ASSERT_EQ(marks_of(final_area(position).owners, plain.area()), owners)
        << draw(position.board());
    ASSERT_EQ(black_lead_by_rules(position), lead) << draw(position.board());
    met["dead stones"] += static_cast<int>(naive.now.board.basic_area(true) != plain);
    met["phase 2"] += static_cast<int>(naive.phase == 2);
  }

  Random random{1};
  std::map<std::string, int> met;  // How often each rare case came up.
};

TEST_F(AgreesWithNaiveRules, OnTinyBoardsFullOfRepetitions) {
  for (int game = 0; game < 150 && !HasFailure(); ++game) {
    const BoardSize size{2 + random.below(3), 2 + random.below(3)};
    play_game(size, random_rules(random), 70, 1);
  }
  for (const auto& [what, count] : met) EXPECT_GT(count, 0) << what;
}

TEST_F(AgreesWithNaiveRules, OnLargerBoards) {
  for (const BoardSize size : {BoardSize{5, 5}, {7, 7}, {9, 9}, {2, 19}, {13, 7}, {19, 19}}) {
    play_game(size, random_rules(random), 3 * size.area() / 2, size.area() / 8);
  }
}

// All that decides a position's future, besides the boards that it may not repeat.
std::string future_of(const Position& position) {
  std::string marks;
  for (Point point = 0; point < position.size().area(); ++point) {
    marks += {mark_of(position.board().at(point)), mark_of(position.stone_at_phase_two(point)),
              position.is_recapture_blocked(point) ? '#' : '.'};
  }
  return marks + testing::PrintToString(std::tuple(
                     position.to_move(), position.ko_point(), position.phase(), position.is_over(),
                     position.has_no_result(), position.pass_would_end_phase(),
                     position.button_available(), position.white_bonus()));
}

TEST(Key, IsEqualOnlyWhereTheFutureIs) {
  Random random(2);
  for (const char* ruleset : {"japanese", "aga-button", "chinese"}) {
    std::map<std::uint64_t, std::string> futures;
    for (int game = 0; game < 100; ++game) {
      Position position({3, 2}, *named_rules(ruleset));
      for (int turn = 0; turn < 30; ++turn) {
        position.play(random.chance(0.3) ? kPass : random_stone(position, random, false));
        const std::string future = future_of(position);
        ASSERT_EQ(futures.emplace(position.key(), future).first->second, future);
      }
    }
    EXPECT_LT(futures.size(), 100U * 30) << "no position came up twice";
  }
}

}  // namespace
}  // namespace kiai::test
