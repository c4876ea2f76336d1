#include "life/solver.h"

#include <gmock/gmock.h>

#include "base/stopwatch.h"
#include "support/boards.h"

namespace kiai::life {
namespace {

using go::Color;
using testing::HasSubstr;
using testing::StartsWith;

// Such as "dead B1": the status, and the key move if there is one. `tries` start with `first`.
std::string verdict(std::string_view diagram, Color first, std::string_view tries = "") {
  go::Position position = test::position_from(diagram, first);
  const Problem problem = problem_of(position.board());
  test::play(position, tries);
  const Answer answer = solve(problem, position, 60);
  EXPECT_TRUE(answer.is_proven);
  std::string status(status_name(answer.status));
  if (answer.line.empty()) return status;
  return status + " " + go::format_move(answer.line[0], position.size());
}

// A 9x9 board that is empty above the rows given.
std::string bottom(std::string_view rows) {
  std::string diagram;
  for (std::size_t i = split_words(rows).size(); i < 9; ++i) diagram += "......... ";
  return diagram + std::string(rows);
}

const std::string kStraightThree = bottom(R"(OOOOO....
                                             XXXXO....
                                             ...XO....)");

TEST(Life, StraightThreeTurnsOnItsMiddle) {
  EXPECT_EQ(verdict(kStraightThree, Color::kBlack), "alive B1");
  EXPECT_EQ(verdict(kStraightThree, Color::kWhite), "dead B1");
}

TEST(Life, ReadingInStepsComesToTheSameAnswer) {
  const go::Position position =
      test::position_from(bottom("OOOOOOO.. XXXXXXO.. .....XO.. .....XO.."), Color::kWhite);
  const Problem problem = problem_of(position.board());
  Solver solver(problem, position);
  Answer answer;
  int steps = 0;
  for (; !solver.is_done() && steps < 100'000; ++steps) answer = solver.read(0.001);
  EXPECT_TRUE(answer.is_proven);
  EXPECT_EQ(answer.status, solve(problem, position, 60).status);
}

TEST(Life, AWrongTryIsRefuted) {
  EXPECT_EQ(verdict(kStraightThree, Color::kWhite, "C1"), "alive B1");
  EXPECT_EQ(verdict(kStraightThree, Color::kBlack, "J9"), "dead B1");
}

TEST(Life, SettledGroupsNeedNoMove) {
  const std::string straight_four = bottom(R"(OOOOOO...
                                              XXXXXO...
                                              ....XO...)");
  const std::string square_four = bottom(R"(OOOO.....
                                            XXXO.....
                                            ..XO.....
                                            ..XO.....)");
  for (const Color first : {Color::kBlack, Color::kWhite}) {
    EXPECT_EQ(verdict(straight_four, first), "alive");
    EXPECT_EQ(verdict(square_four, first), "dead");
  }
}

TEST(Life, ThreeStonesInAStraightFiveAreSeki) {
  const std::string diagram = bottom(R"(OOOOOOOOO
                                        OXXXXXXXO
                                        OX.OOO.XO)");
  EXPECT_EQ(verdict(diagram, Color::kBlack), "seki");
  EXPECT_EQ(verdict(diagram, Color::kWhite), "seki");
}

TEST(Life, BentFourInTheCornerIsDead) {
  const std::string diagram = bottom(R"(OOO......
                                        XXO......
                                        .XOOO....
                                        OXXXO....
                                        OO.XO....)");
  EXPECT_EQ(verdict(diagram, Color::kBlack), "dead");
}

TEST(Life, SixInTheCornerDependsOnOutsideLiberties) {
  const auto with = [](const std::string& outside) {
    return verdict(bottom("OOOOO.... " + outside + "O.... XXXXO.... ...XO.... ...XO...."),
                   Color::kWhite);
  };
  EXPECT_EQ(with("OOOO"), "dead B2");
  EXPECT_EQ(with(".OOO"), "ko B1");
  EXPECT_EQ(with("..OO"), "alive");
}

TEST(Life, TheLoserResistsOnceItHasBeenAnswered) {
  const std::string diagram = bottom(R"(.O.......
                                        .OOOO....
                                        .XXXO....
                                        ...XOO...
                                        .........)");
  EXPECT_EQ(verdict(diagram, Color::kBlack), "dead");
  EXPECT_THAT(verdict(diagram, Color::kBlack, "J9 J8"), StartsWith("dead "));
}

TEST(Life, AGroupLivesByJoiningSafeStones) {
  const go::Board board = test::board_from(bottom(R"(OOOOOXXXX
                                                     OXXXOX.X.
                                                     OOOX.XXXX)"));
  const Problem problem = problem_at(board, test::move_at("B2", board.size()));
  const Answer saved = solve(problem, {board, {}, Color::kBlack}, 60);
  EXPECT_EQ(saved.status, Status::kAlive);
  EXPECT_THAT(saved.line, testing::ElementsAre(test::move_at("E1", board.size())));
  EXPECT_EQ(solve(problem, {board, {}, Color::kWhite}, 60).status, Status::kDead);
}

TEST(Life, AGroupWithRoomIsGuessedAliveInTime) {
  go::Position position({19, 19}, {});
  test::play(position, "K10 D4 L10");
  const Stopwatch clock;
  const Answer answer =
      solve(problem_at(position.board(), test::move_at("K10", position.size())), position, 0.2);
  EXPECT_EQ(answer.status, Status::kAlive);
  EXPECT_FALSE(answer.is_proven);
  EXPECT_LT(clock.seconds(), 10);
}

TEST(LifeProblem, IsTheGroupThatIsShutIn) {
  const go::Board board = test::board_from(bottom(R"(XXXXXX...
                                                     OOOOOX...
                                                     .X..OX...)"));
  const Problem problem = problem_of(board);
  EXPECT_EQ(problem.defender, Color::kWhite);
  EXPECT_EQ(problem.group, board.points_of(Color::kWhite));
  EXPECT_EQ(problem.region.count(), 10);
  EXPECT_EQ(problem.safe.count(), 8);
}

TEST(LifeProblem, NeedsStones) {
  const go::Board board = test::board_from("X.. ... ...");
  EXPECT_THAT([&] { problem_at(board, 4); },
              testing::ThrowsMessage<Error>(HasSubstr("no stone at B2")));
  EXPECT_THROW(problem_at(board, go::kPass), Error);
  EXPECT_THAT([&] { problem_of(board); }, testing::ThrowsMessage<Error>(HasSubstr("both colours")));
}

}  // namespace
}  // namespace kiai::life
