#include "net/inputs/extended_codec.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "net/formats/net_file.h"
#include "net/model/lowering.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace net;

struct ExtendedInput {
  explicit ExtendedInput(const go::Position& position, const NetHints& hints = {}, int symmetry = 0)
      : size(position.size()),
        points(size.area(), ~0U),
        globals(extended::kGlobals, std::nanf("")) {
    go::MoveBuffer buffer;
    extended::codec()->encode(position, position.legal_moves(buffer), symmetry, hints,
                              {points, globals});
  }

  std::string plane(int index) const {
    return draw(size,
                [&](go::Point point) { return (points[point] >> index & 1) != 0 ? '#' : '.'; });
  }

  go::BoardSize size;
  std::vector<std::uint32_t> points;
  std::vector<float> globals;
};

TEST(ExtendedCodec, ShowsALadderOnlyWhileItWorks) {
  const ExtendedInput works(
      position_from("....... ..XX... .XO.... ....... ....... ....... ......."));
  EXPECT_EQ(works.plane(extended::kLaddered),
            "....... ....... ..#.... ....... ....... ....... .......");
  EXPECT_THAT(works.plane(extended::kStartsLadder), testing::HasSubstr("#"));
  const ExtendedInput broken(
      position_from("....... ..XX... .XO.... ....... ....O.. .O...O. ......."));
  EXPECT_THAT(broken.plane(extended::kLaddered), testing::Not(testing::HasSubstr("#")));
  EXPECT_THAT(broken.plane(extended::kStartsLadder), testing::Not(testing::HasSubstr("#")));
}

TEST(ExtendedCodec, ShowsPassAliveAreasAsTheMoverSeesThemUnderEverySymmetry) {
  const go::Position position = position_from(".X.X. XXXXX ..... ..O.. .....", go::Color::kWhite);
  const ExtendedInput plain(position);
  EXPECT_EQ(plain.plane(extended::kEnemyPassAlive), "##### ##### ..... ..... .....");
  EXPECT_EQ(plain.plane(extended::kOwnPassAlive), "..... ..... ..... ..... .....");
  for (int symmetry = 0; symmetry < 8; ++symmetry) {
    const ExtendedInput turned(position, {}, symmetry);
    for (go::Point point = 0; point < 25; ++point) {
      EXPECT_EQ(turned.points[position.board().geometry().symmetry(symmetry)[point]],
                plain.points[point]);
    }
  }
}

TEST(ExtendedCodec, TellsRulesetsApart) {
  std::set<std::vector<float>> seen;
  for (const char* name : {"chinese", "chinese-kgs", "japanese", "aga", "aga-button", "new-zealand",
                           "tromp-taylor", "stone-scoring", "ancient-territory"}) {
    go::Rules rules = go::named_rules(name).value();
    rules.komi = 7;
    const ExtendedInput input(go::Position({5, 5}, rules));
    EXPECT_THAT(input.globals, testing::Each(testing::Not(testing::IsNan())));
    EXPECT_TRUE(seen.insert(input.globals).second) << name;
  }
}

TEST(ExtendedCodec, FollowsAJapaneseGameThroughTheEncore) {
  go::Position position =
      position_from(".XO.. XO.O. .XO..", go::Color::kBlack, go::named_rules("japanese").value());
  play(position, "pass");
  EXPECT_EQ(ExtendedInput(position).globals[extended::kPassEndsPhase], 1);
  play(position, "pass C2");
  const ExtendedInput first(position);
  EXPECT_EQ(first.globals[extended::kEncore], 1);
  EXPECT_EQ(first.globals[extended::kSecondEncore], 0);
  EXPECT_FLOAT_EQ(first.globals[native::kKomi], 6.5F / native::kKomiScale);  // Four stones each.
  EXPECT_EQ(first.plane(extended::kRecaptureBlocked), "..... ..#.. .....");
  // White may play on that stone, to clear its mark.
  EXPECT_EQ(first.plane(native::kEnemyStone), ".#... #.#.. .#...");

  play(position, "pass pass E1");
  EXPECT_EQ(ExtendedInput(position).globals[extended::kSecondEncore], 1);
  EXPECT_EQ(ExtendedInput(position).plane(extended::kFreeStone), "..... ..... ....#");
}

TEST(ExtendedCodec, HidesThatAPassEndsTheGameIfAsked) {
  go::Position position({3, 3}, {});
  play(position, "B2 pass");
  const ExtendedInput shown(position);
  EXPECT_EQ(shown.globals[native::kAfterPass] + shown.globals[extended::kPassEndsPhase], 2);
  EXPECT_EQ(shown.plane(native::kSecondLastMove), "... .#. ...");
  const ExtendedInput hidden(position, {.hide_ending_pass = true});
  EXPECT_EQ(hidden.globals[native::kAfterPass] + hidden.globals[extended::kPassEndsPhase], 0);
  EXPECT_EQ(hidden.plane(native::kSecondLastMove), "... ... ...");
}

TEST(ExtendedCodec, ReadsTheLeadAndTheErrors) {
  const go::Position position({2, 2}, {});
  std::vector<float> row(extended::kIoShape.output_floats(position.size()));
  row[8 + native::kScore] = 1;
  row[8 + extended::kLead] = -0.5F;
  row[8 + extended::kScoreError] = 30;
  const Prediction said = extended::codec()->prediction(row, Framing::of(position, 0));
  EXPECT_EQ(said.score, 20);
  EXPECT_EQ(said.lead, -10);
  EXPECT_FLOAT_EQ(said.value_error, std::log(2.0F) / 4);
  EXPECT_FLOAT_EQ(said.score_error, 120);
}

TEST(ExtendedCodec, IsStoredWithItsNetAndFitsNoOther) {
  const Graph graph = random_net({.blocks = 1, .channels = 8, .is_extended = true}, 1);
  EXPECT_EQ(decode_net(encode_net({graph, {}, extended::codec()})).codec->name(), "kiai-2");
  EXPECT_THROW(decode_net(encode_net({graph, {}, native::codec()})), Error);
}

}  // namespace
}  // namespace kiai::test
