#include "review/kinds.h"

#include <gtest/gtest.h>

#include "support/boards.h"

namespace kiai::review {
namespace {

// Black is to move. Every stone is its colour's, except those that a test names.
class Kinds : public testing::Test {
 protected:
  struct Case {
    const char* played;
    const char* better;
    const char* reply;
    const char* blacks_before = "";  // White stones that are dead after the better move.
    const char* whites_after = "";   // Black stones that are dead after the played one.
    float loss = 8;
  };

  Kinds() { test::play(position, "H7"); }

  Kind kind_in(const Case& one) const {
    const auto at = [&](std::string_view name) { return test::move_at(name, position.size()); };
    const auto owners = [&](std::string_view flipped, float owner) {
      std::vector<float> all(position.board().area());
      for (go::Point point = 0; point < all.size(); ++point)
        all[point] = go::sign_of(position.board().at(point));
      for (const std::string_view name : split_words(flipped)) all[at(name)] = owner;
      return all;
    };
    PositionReview before{.candidates = {{.move = at(one.better)}},
                          .ownership = owners(one.blacks_before, 1)};
    if (!has_ownership) before.ownership.clear();
    return kind_of(position, before, {at(one.played), {0.5F, -one.loss}, {at(one.reply)}},
                   owners(one.whites_after, -1), true);
  }

  go::Position position = test::position_from(
      "......... ......... ......... ......... ......... ......X.. OOOO.XO.. XXXO..X.. .........",
      go::Color::kWhite);
  bool has_ownership = true;
};

TEST_F(Kinds, AGroupThatChangesHandsWasLeftToDie) {
  EXPECT_EQ(kind_in({"E9", "C1", "C1", "", "A2 B2 C2"}), Kind::kGroupLeftToDie);
  EXPECT_EQ(kind_in({"E9", "C1", "C1", "", "G2"}), Kind::kOther);
}

TEST_F(Kinds, StonesThatTheBetterMoveTakesAreAMissedCapture) {
  EXPECT_EQ(kind_in({"A9", "H3", "H3", "G3"}), Kind::kMissedCapture);
  EXPECT_EQ(kind_in({"A9", "C7", "H3", "G3"}), Kind::kOther);
}

TEST_F(Kinds, AReplyIsNeedlessOnlyIfTheBetterMoveIsElsewhere) {
  EXPECT_EQ(kind_in({"H6", "C7", "C7"}), Kind::kNeedlessReply);
  EXPECT_EQ(kind_in({"H6", "G7", "C7"}), Kind::kOther);
}

TEST_F(Kinds, AMoveIsSlowOnlyIfTheOpponentIgnoresIt) {
  EXPECT_EQ(kind_in({"J1", "C7", "C7"}), Kind::kSlow);
  EXPECT_EQ(kind_in({"J1", "C7", "H2"}), Kind::kOther);
  EXPECT_EQ(kind_in({"A9", "H6", "H6"}), Kind::kOther);  // It failed to answer.
}

TEST_F(Kinds, NoKindIsClaimedWithoutALossOrWithoutOwnership) {
  EXPECT_EQ(kind_in({"J1", "C7", "C7", "", "", 1}), Kind::kOther);
  has_ownership = false;
  EXPECT_EQ(kind_in({"J1", "C7", "C7"}), Kind::kOther);
}

}  // namespace
}  // namespace kiai::review
