#include "play/openings.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "play/even_openings.h"
#include "support/fake_backend.h"

namespace kiai::play {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class OpeningFiles : public testing::Test {
 protected:
  std::vector<Opening> read(std::string_view sgf, int moves) const {
    write_file_atomically(folder.path() / "Game.SGF", sgf);
    return read_openings(folder.path(), {4, 4}, {}, moves, 1);
  }

  ScratchDirectory folder;
};

TEST_F(OpeningFiles, GiveTheirFirstMoves) {
  EXPECT_THAT(read("(;SZ[4];B[ba];W[ab];B[cc])", 2), ElementsAre(Opening{1, 4}));
}

TEST_F(OpeningFiles, AShortOneIsAWholeOpeningAndALongOneIsAGame) {
  EXPECT_EQ(read("(;SZ[4];B[aa];W[bb];B[cc];W[dd])", 0).at(0).size(), 4);
  EXPECT_EQ(read("(;SZ[4];B[aa];W[bb];B[cc];W[dd];B[ad])", 0).at(0).size(), 2);
}

TEST_F(OpeningFiles, AreRefusedWithTheCause) {
  for (const auto& bad : {std::pair{"(;SZ[9];B[aa])", "for 9"},
                          {"(;SZ[4]AB[aa];W[bb])", "set-up"},
                          {"(;SZ[4];B[aa];B[bb])", "move 2"},
                          {"(;SZ[4];B[];W[])", "it ends the game"}}) {
    EXPECT_THAT([&] { read(bad.first, 2); }, ThrowsMessage<Error>(HasSubstr(bad.second)));
  }
}

TEST(SampledOpenings, AreEvenDistinctAndSeeded) {
  test::FakeBackend backend([](net::NetInput input, std::span<float> row) {
    row[net::native::kSpatialOutputs * input.points.size() + net::native::kWinLogit] = 0.5F;
  });
  const backend::Model model{&backend, test::fake_net(), net::native::codec()};
  const auto within = [&](float margin) {
    return SampledOpenings(model, {3, 3}, {}, 1, margin, 1);
  };
  SampledOpenings openings = within(0.5F);
  EXPECT_EQ(within(0.5F).at(3), openings.at(3));
  // Only three first moves differ under symmetry.
  EXPECT_EQ(openings.at(2).size(), 1);
  EXPECT_GT(openings.at(3).size(), 1);
  EXPECT_THAT([&] { within(0.01F).at(0); },
              ThrowsMessage<Error>(HasSubstr("only 0 even openings")));
}

}  // namespace
}  // namespace kiai::play
