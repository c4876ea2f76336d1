#include "net/inputs/native_codec.h"

#include <gtest/gtest.h>

#include <cmath>

#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace net;

using enum go::Color;

struct Encoded {
  explicit Encoded(const go::Position& position, int symmetry = 0)
      : size(position.size()), points(size.area()) {
    go::MoveBuffer buffer;
    native::encode(position, position.legal_moves(buffer), symmetry, {points, globals});
  }

  std::string plane(int index) const {
    return draw(size,
                [&](go::Point point) { return (points[point] >> index & 1) != 0 ? '#' : '.'; });
  }

  go::BoardSize size;
  std::vector<std::uint32_t> points;
  std::array<float, native::kGlobals> globals{};
};

// White to move, and may not retake the ko.
go::Position after_ko_capture() {
  go::Position position = position_from(R"(
      .XO..
      XO.O.
      .XO..)");
  play(position, "E3 pass C2");
  return position;
}

TEST(Codec, PlanesShowTheBoardAsTheMoverSeesIt) {
  const Encoded encoded(after_ko_capture());
  EXPECT_EQ(encoded.plane(native::kOnBoard), "##### ##### #####");
  EXPECT_EQ(encoded.plane(native::kOwnStone), "..#.. ...#. ..#..");
  EXPECT_EQ(encoded.plane(native::kEnemyStone), ".#..# #.#.. .#...");
  EXPECT_EQ(encoded.plane(native::kOneLiberty), "..#.. ..#.. ..#..");
  EXPECT_EQ(encoded.plane(native::kTwoLiberties), ".#..# ..... .#...");
  EXPECT_EQ(encoded.plane(native::kThreeLiberties), "..... #..#. .....");
  EXPECT_EQ(encoded.plane(native::kBanned), "#.... .#... #....");
  EXPECT_EQ(encoded.plane(native::kLastMove), "..... ..#.. .....");
  EXPECT_EQ(encoded.plane(native::kSecondLastMove), "..... ..... .....");
  EXPECT_EQ(encoded.plane(native::kThirdLastMove), "....# ..... .....");
}

TEST(Codec, GlobalsGiveTheMoversKomiAndAPass) {
  go::Position position({9, 9}, {.komi = 7.5F});
  EXPECT_EQ(Encoded(position).globals, (std::array{-0.5F, -0.5F, 0.0F}));
  position.play(go::kPass);
  EXPECT_EQ(Encoded(position).globals, (std::array{0.5F, 0.5F, 1.0F}));
}

TEST(Codec, SwappingTheColoursAndTheKomiChangesNothing) {
  go::Position position = position_from(".XO. XO.O .XO.", kBlack, {.komi = 2.5F});
  go::Position swapped = position_from(".OX. OX.X .OX.", kWhite, {.komi = -2.5F});
  for (const char* move : {"C2", "pass", "B2"}) {
    play(position, move);
    play(swapped, move);
    EXPECT_EQ(Encoded(position).points, Encoded(swapped).points);
    EXPECT_EQ(Encoded(position).globals, Encoded(swapped).globals);
  }
}

TEST(Codec, OutputUndoesEachSymmetry) {
  for (const go::Position& position : {after_ko_capture(), position_from("XX.. ..O. O... ....")}) {
    const go::Geometry& geometry = position.board().geometry();
    const Encoded upright(position);
    for (int symmetry = 0; symmetry < geometry.symmetry_count(); ++symmetry) {
      // A net that answers with its input at each point.
      std::vector<float> row;
      for (const float scale : {1.0F, 1e-3F}) {
        for (const std::uint32_t word : Encoded(position, symmetry).points) {
          row.push_back(scale * static_cast<float>(word));
        }
      }
      row.resize(native::kIoShape.output_floats(position.size()));
      const native::Output output(row, geometry, symmetry);
      for (go::Point point = 0; point < position.size().area(); ++point) {
        EXPECT_EQ(output.policy_logit(point), upright.points[point]);
        EXPECT_NEAR(output.ownership(point), std::tanh(upright.points[point] / 2000.0), 1e-6);
      }
    }
  }
}

TEST(Codec, OutputReadsTheVectorWithoutOverflow) {
  std::vector<float> row(native::kSpatialOutputs * 4);
  row.insert(row.end(), {-2, 100 + std::log(5.0F), 100 + std::log(2.0F), 100, 0.5F});
  const native::Output output(row, go::Geometry::of({2, 2}), 0);
  EXPECT_EQ(output.policy_logit(go::kPass), -2);
  EXPECT_NEAR(output.value(), (5 - 2) / 8.0, 1e-5);
  EXPECT_EQ(output.score(), 10);
}

}  // namespace
}  // namespace kiai::test
