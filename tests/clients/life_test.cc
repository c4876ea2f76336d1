// `kiai life` as a user runs it.
#include <gmock/gmock.h>

#include "support/program.h"

namespace kiai::cli {
namespace {

// Black has a straight three in the corner, and the record's move is the solution.
test::Exit run_life(const test::Words& options) {
  const ScratchDirectory folder;
  const Path file = folder.path() / "problem.sgf";
  std::ofstream(file) << "(;SZ[9]AB[ah:dh][di]AW[ag:eg][eh][ei]PL[W];W[bi])";
  return test::run(test::operator+({"life", file}, options));
}

TEST(LifeCommand, SolvesAProblemForEachSide) {
  EXPECT_EQ(run_life({}).out,
            "The black group at A2\n"
            "black to move: alive after B1\n"
            "white to move: dead after B1\n");
}

TEST(LifeCommand, TakesALaterMoveOrATry) {
  const auto answer = [](const test::Words& options) {
    return run_life(options).json()["answers"].at(0);
  };
  EXPECT_EQ(answer({"--json", "--move", "1", "--first", "defender"})["status"], "dead");
  EXPECT_EQ(answer({"--json", "--try", "C1"})["line"].at(0), "B1");
}

TEST(LifeCommand, NamesWhatIsWrong) {
  EXPECT_THAT(run_life({"--group", "E5"}).err, testing::HasSubstr("no stone at E5"));
  EXPECT_THAT(run_life({"--group", "Z1"}).err, testing::HasSubstr("Z1 is not a point"));
  EXPECT_THAT(run_life({"--move", "2"}).err, testing::HasSubstr("at most 1"));
  EXPECT_THAT(run_life({"--try", "A2"}).err, testing::HasSubstr("white may not play A2"));
}

}  // namespace
}  // namespace kiai::cli
