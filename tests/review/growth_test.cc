// Ten times the job takes ten times the work, which is counted in allocations.
#include <gtest/gtest.h>

#include "base/io/scratch_directory.h"
#include "protocol/gtp/gtp_fixture.h"
#include "review/files.h"
#include "review/review.h"
#include "support/allocations.h"

namespace kiai::review {
namespace {

class ReviewGrowth : public test::GtpFixture {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "allocations are not counted under AddressSanitizer";
#endif
  }

  static constexpr double kMostGrowth = 11;
};

TEST_F(ReviewGrowth, WalkingThePositionsIsLinearInTheMoves) {
  const auto work_for = [&](int moves) {
    go::Game game({19, 19}, {});
    go::Point point = 0;
    for (int number = 0; number < moves; ++number) {
      const go::Board& board = game.position().board();
      while (board.at(point) != go::Color::kEmpty) point = (point + 7) % board.area();
      game.play(game.position().to_move(), point);
    }
    const Review review(game, model_of(net), {});
    const std::int64_t before = test::allocations;
    for (int turn = 0; turn <= moves; ++turn) review.position(turn);
    return static_cast<double>(test::allocations - before);
  };
  EXPECT_LT(work_for(1000) / work_for(100), kMostGrowth);
}

TEST_F(ReviewGrowth, ReservingOneNameIsLinearInTheGames) {
  const ScratchDirectory scratch;
  const auto work_for = [&](int games) {
    ReviewFiles files(false);
    const std::int64_t before = test::allocations;
    for (int game = 0; game < games; ++game) {
      // Too long to be held inside a string, so that each name that is tried counts.
      files.reserve(scratch.path() / "the-club-championship", std::to_string(game));
    }
    return static_cast<double>(test::allocations - before);
  };
  EXPECT_LT(work_for(300) / work_for(30), kMostGrowth);
}

}  // namespace
}  // namespace kiai::review
