#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numeric>

#include "net/inputs/codec.h"
#include "net/inputs/katago_codec.h"
#include "net/inputs/leela_codec.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace net;

struct ForeignInput {
  ForeignInput(const Codec& codec, int global_count, const go::Position& position,
               const NetHints& hints, int symmetry = 0)
      : size(position.size()), points(size.area(), ~0U), globals(global_count, NAN) {
    go::MoveBuffer buffer;
    codec.encode(position, position.legal_moves(buffer), symmetry, hints, {points, globals});
  }

  // The vertices at which it is set.
  std::string plane(int index) const {
    std::string text;
    for (go::Point point = 0; point < size.area(); ++point) {
      if ((points[point] >> index & 1) == 0) continue;
      text += (text.empty() ? "" : " ") + go::format_move(point, size);
    }
    return text;
  }

  std::map<int, float> nonzero_globals() const {
    std::map<int, float> found;
    for (int i = 0; i < std::ssize(globals); ++i) {
      if (globals[i] != 0) found[i] = globals[i];
    }
    return found;
  }

  go::BoardSize size;
  std::vector<std::uint32_t> points;
  std::vector<float> globals;
};

ForeignInput katago_input(const go::Position& position, const NetHints& hints = {},
                          const KataGoFormat& format = {}) {
  return {*katago_codec(format), format.globals(), position, hints};
}

ForeignInput leela_input(const go::Position& position, const NetHints& hints = {},
                         int symmetry = 0) {
  return {*leela_codec(1, position.size().width), leela::kGlobals, position, hints, symmetry};
}

go::Position after_moves(go::Position position, std::string_view moves) {
  play(position, moves);
  return position;
}

constexpr std::string_view kKoShape = ".XO.. XO.O. .XO..";
constexpr go::Rules kByTerritory{.ko = go::KoRule::kSimple,
                                 .komi = 6,
                                 .scoring = go::Scoring::kTerritory,
                                 .tax = go::Tax::kSeki};

TEST(KataGoInputs, PlanesShowStonesKoMovesAndArea) {
  const ForeignInput input = katago_input(after_moves(position_from(kKoShape), "E3 pass C2"));
  EXPECT_EQ(input.plane(katago::kOnBoard), "A3 B3 C3 D3 E3 A2 B2 C2 D2 E2 A1 B1 C1 D1 E1");
  const std::map<int, std::string> expected{
      {katago::kOwnStone, "C3 D2 C1"},
      {katago::kEnemyStone, "B3 E3 A2 C2 B1"},
      {katago::kOneLiberty, "C3 C2 C1"},
      {katago::kTwoLiberties, "B3 E3 B1"},
      {katago::kThreeLiberties, "A2 D2"},
      {katago::kKoBanned, "B2"},  // Not the suicides at A3 and A1.
      {katago::kLastMove, "C2"},
      {katago::kLastMove + 2, "E3"},
      {katago::kOwnArea, "C3 D2 C1"},
      {katago::kEnemyArea, "A3 B3 E3 A2 B2 C2 A1 B1"},
  };
  for (int plane = 1; plane < Graph::kMaxPlanes; ++plane) {
    if (plane >= katago::kLaddered && plane <= katago::kStartsLadder) continue;
    EXPECT_EQ(input.plane(plane), expected.contains(plane) ? expected.at(plane) : "") << plane;
  }
}

TEST(KataGoInputs, EarlierLaddersAreCopiedWhereHistoryRunsOut) {
  const go::Position position = after_moves({{9, 9}, {}}, "B3 C3 C2 pass D2 pass C4 D3");
  const auto ladders = [&](int limit) {
    const ForeignInput input = katago_input(position, {.history_limit = limit});
    return std::array{input.plane(katago::kLaddered), input.plane(katago::kLaddered + 1),
                      input.plane(katago::kLaddered + 2), input.plane(katago::kStartsLadder)};
  };
  EXPECT_THAT(ladders(8), testing::ElementsAre("C3 D3", "C3", "C3", "E3"));
  EXPECT_THAT(ladders(1), testing::ElementsAre("C3 D3", "C3", "C3", "E3"));
  EXPECT_THAT(ladders(0), testing::ElementsAre("C3 D3", "C3 D3", "C3 D3", "E3"));

  const ForeignInput early = katago_input(after_moves({{9, 9}, {}}, "B3 C3 C2 pass D2 pass"));
  EXPECT_EQ(early.plane(katago::kLaddered + 1), "C3");
  EXPECT_EQ(early.plane(katago::kLaddered + 2), "");
}

TEST(KataGoInputs, TheEncoreShowsMarksAndTheStonesOfPhaseTwo) {
  go::Position position = position_from(kKoShape, go::Color::kBlack, kByTerritory);
  EXPECT_EQ(katago_input(position).plane(katago::kOwnArea), "");
  play(position, "pass pass pass pass C2");
  const ForeignInput input = katago_input(position);
  EXPECT_EQ(input.plane(katago::kRecaptureBlocked), "C2");
  EXPECT_EQ(input.plane(katago::kKoBanned), "");
  EXPECT_EQ(input.plane(katago::kOwnStoneAtPhaseTwo), "C3 B2 D2 C1");
  EXPECT_EQ(input.plane(katago::kEnemyStoneAtPhaseTwo), "B3 A2 B1");

  play(position, "B2 pass B2 C2 pass");  // Each clears a mark, and White retakes.
  EXPECT_EQ(katago_input(position).plane(katago::kKoBanned), "C2");
}

TEST(KataGoInputs, GlobalsTellTheRulesAndThePasses) {
  using enum katago::Global;
  struct Case {
    go::Rules rules;
    const char* moves;
    NetHints hints;
    std::map<int, float> expected;
  };
  const go::Rules simple{.ko = go::KoRule::kSimple, .komi = 5};
  const go::Rules friendly{.ko = go::KoRule::kSimple, .komi = 5, .friendly_pass = true};
  // clang-format off
  for (const Case& c : std::initializer_list<Case>{
      {{.suicide = true, .komi = 7.5F}, "", {},
       {{kKomi, -0.375F}, {kSuperko, 1}, {kSuperkoKind, 0.5F}, {kSuicide, 1},
        {kKomiParity, -0.5F}}},
      {{.ko = go::KoRule::kSituational, .komi = 0, .tax = go::Tax::kAll, .button = true}, "", {},
       {{kSuperko, 1}, {kSuperkoKind, -0.5F}, {kSekiTax, 1}, {kGroupTax, 1}, {kButton, 1}}},
      {{.ko = go::KoRule::kSimple, .komi = 8, .button = true}, "pass", {},
       {{kLastMovePassed, 1}, {kKomi, 0.375F}, {kKomiParity, 0.5F}}},
      {{.ko = go::KoRule::kSimple, .komi = 100}, "", {.playout_advantage = -1.5F},
       {{kKomi, -2.25F}, {kHasPlayoutAdvantage, 1}, {kPlayoutAdvantage, -0.75F}}},
      {kByTerritory, "C3", {}, {{kKomi, 0.35F}, {kTerritory, 1}, {kSekiTax, 1}}},
      {kByTerritory, "pass pass pass", {.hide_ending_pass = true},
       {{kLastMovePassed, 1}, {kKomi, 0.3F}, {kTerritory, 1}, {kSekiTax, 1}, {kEncore, 1},
        {kPassEndsPhase, 1}}},
      {kByTerritory, "pass pass pass pass", {},
       {{kKomi, -0.3F}, {kTerritory, 1}, {kSekiTax, 1}, {kEncore, 1}, {kSecondEncore, 1}}},
      {simple, "pass C3 C2", {}, {{kLastMovePassed + 2, 1}, {kKomi, 0.25F}}},
      // A pass would end the game: shown, then hidden in each of three ways.
      {simple, "pass", {.hide_losing_pass = true},
       {{kLastMovePassed, 1}, {kKomi, 0.25F}, {kPassEndsPhase, 1}}},
      {friendly, "pass", {}, {{kKomi, 0.25F}}},
      {simple, "pass", {.hide_ending_pass = true}, {{kKomi, 0.25F}}},
      {simple, "C3 C2 A1 pass", {.hide_losing_pass = true}, {{kKomi, -0.25F}}},
  }) {  // clang-format on
    EXPECT_EQ(katago_input(after_moves({{5, 5}, c.rules}, c.moves), c.hints).nonzero_globals(),
              c.expected)
        << c.moves;
  }
}

TEST(HumanProfile, NamesReadBackAndOthersAreRefused) {
  for (const char* name : {"rank_20k", "rank_9d", "preaz_3d_1k", "proyear_1800", "proyear_2023"}) {
    EXPECT_EQ(format_human_profile(parse_human_profile(name).value()), name);
  }
  EXPECT_EQ(parse_human_profile(" Rank_1D_1K"), (HumanProfile{.black_rank = 9, .white_rank = 10}));
  for (const char* name : {"", "rank_", "rank_k", "rank_0k", "rank_21k", "rank_10d", "rank_1p",
                           "rank_1k_", "rank_1k_2k_3k", "proyear_1799", "proyear_2024", "5k"}) {
    EXPECT_FALSE(parse_human_profile(name)) << name;
  }
}

TEST(HumanProfile, MetadataFollowsTheGlobals) {
  const auto metadata = [](const char* name) {
    const std::vector<float> globals =
        katago_input(after_moves({{9, 9}, {}}, "E5"), {.profile = parse_human_profile(name)},
                     {.version = 15, .policy_channels = 2, .has_metadata = true})
            .globals;
    return std::vector(globals.begin() + katago::kGlobals, globals.end());
  };
  const std::vector<float> amateurs = metadata("rank_8d_5k");
  EXPECT_EQ(std::accumulate(&amateurs[6], &amateurs[40], 0.0), 14);  // White is to move.
  EXPECT_EQ(std::accumulate(&amateurs[40], &amateurs[74], 0.0), 2);
  EXPECT_EQ(amateurs[74], 0.5F);
  EXPECT_EQ(amateurs[79] + amateurs[153], 2);
  EXPECT_NEAR(amateurs[86], std::log(9 / 19.0), 1e-6);
  EXPECT_NEAR(amateurs[87], std::cos(2 * M_PI * 18'322 / 7), 1e-6);  // 1 March 2020.
  EXPECT_NEAR(amateurs[150], std::sin(2 * M_PI * 18'322 / 560'000), 1e-6);
  EXPECT_EQ(metadata("proyear_2020")[156], 1);
  EXPECT_EQ(metadata("proyear_2021")[157], 1);
}

TEST(KataGoCodec, ReadsEachVersionsOutputs) {
  const auto inverse_softplus = [](float y) { return std::log(std::expm1(y)); };
  const float four = inverse_softplus(4);
  const go::Geometry& geometry = go::Geometry::of({2, 2});
  const auto predict = [&](int version, bool may_have_no_result) {
    std::vector<float> row(2 * 4 + 1);
    row.insert(row.end(), {std::log(5.0F), std::log(3.0F), std::log(2.0F), 0.5F,
                           inverse_softplus(0.25F), -1, four, four, 2 * four});
    row.resize(KataGoFormat{.version = version}.io_shape().output_floats({2, 2}));
    const Prediction p =
        katago_codec({.version = version})
            ->prediction(row, {.geometry = &geometry, .may_have_no_result = may_have_no_result});
    return std::vector{p.win,  p.loss,          p.no_result,   p.score,      p.score_square,
                       p.lead, p.variance_time, p.value_error, p.score_error};
  };
  const auto near = [](const std::vector<float>& values) {
    return testing::Pointwise(testing::FloatNear(0.01F), values);
  };
  EXPECT_THAT(predict(8, true), near({0.5, 0.3, 0.2, 8, 100, -16, -1, -1, -1}));
  EXPECT_THAT(predict(9, false), near({0.625, 0.375, 0, 10, 125, -20, 160, 4, 79.63}));
  EXPECT_THAT(predict(13, false), near({0.625, 0.375, 0, 10, 125, -20, 160, 1, 15.46}));
  EXPECT_THAT(predict(14, false), near({0.625, 0.375, 0, 10, 125, -20, 160, 1.06, 21.91}));
}

TEST(KataGoCodec, BlendsOptimismAndUndoesTheSymmetry) {
  const Framing mirrored{.geometry = &go::Geometry::of({2, 2}), .symmetry = 1};
  std::vector<float> row{1, 2, 3, 4, 5, 10, 15, 20, 0, 0.5, 0, -30, 8, 0};
  row.resize(row.size() + 9);
  const std::array<go::Move, 3> moves{0, 3, go::kPass};
  std::array<float, 3> logits{};
  KataGoFormat format{.version = 15, .policy_channels = 2};
  katago_codec(format)->policy_logits(row, mirrored, 0.25F, moves, logits);
  EXPECT_THAT(logits, testing::ElementsAre(6, 4, 6));
  std::array<float, 4> ownership{};
  katago_codec(format)->ownership(row, mirrored, ownership);
  EXPECT_THAT(ownership, testing::ElementsAre(0, -1, 0, testing::FloatEq(std::tanh(0.5F))));

  format.has_metadata = true;
  katago_codec(format)->policy_logits(row, mirrored, 0.25F, moves, logits);
  EXPECT_THAT(logits, testing::ElementsAre(3, 2, 8));
}

TEST(LeelaCodec, PlanesHoldEightBoards) {
  const go::Position position = after_moves({{3, 3}, {}}, "A2 A1 pass C3 B1");
  const std::array<std::string, leela::kPlanes> expected{
      "C3", "C3 A1", "A1", "A1", "", "", "", "", "A2 B1", "A2", "A2", "A2", "A2", "", "", ""};
  for (int plane = 0; plane < leela::kPlanes; ++plane) {
    EXPECT_EQ(leela_input(position).plane(plane), expected[plane]) << plane;
    EXPECT_EQ(leela_input(position, {.history_limit = 1}).plane(plane),
              plane % leela::kHistory <= 1 ? expected[plane] : "");
  }
  // As for Leela Zero, symmetry 4 keeps the diagonal through A1.
  EXPECT_EQ(leela_input(position, {}, 4).plane(1), "C3 A1");
}

TEST(LeelaCodec, AnAssumedKomiBlendsTheColours) {
  go::Position position({3, 3}, {});
  EXPECT_THAT(leela_input(position).globals, testing::ElementsAre(1, 0));
  EXPECT_THAT(leela_input(position, {.assumed_komi = 0}).globals, testing::ElementsAre(0.5, 0.5));
  position.play(go::kPass);
  EXPECT_THAT(leela_input(position).globals, testing::ElementsAre(0, 1));
  EXPECT_THAT(leela_input(position, {.assumed_komi = 15}).globals, testing::ElementsAre(-0.5, 1.5));
  EXPECT_THAT(ForeignInput(*leela_codec(2, 3), 2, position, {.assumed_komi = 15}).globals,
              testing::ElementsAre(0, 1));
}

TEST(LeelaCodec, FormatTwoValuesForBlack) {
  const std::vector<float> row{0, 0, 0, 0, 0, std::atanh(0.5F)};
  const auto win = [&](int format, go::Color to_move) {
    return leela_codec(format, 2)->prediction(row, {&go::Geometry::of({2, 2}), 0, to_move}).win;
  };
  EXPECT_FLOAT_EQ(win(1, go::Color::kWhite), 0.75F);
  EXPECT_FLOAT_EQ(win(2, go::Color::kBlack), 0.75F);
  EXPECT_FLOAT_EQ(win(2, go::Color::kWhite), 0.25F);
}

// Net files store these names.
TEST(CodecFactory, KnowsEachNameAndNoOther) {
  const std::string katago =
      "katago version=15 policies=2 metadata=1 suicide=0 mean=1 stdev=2 lead=3 time=4 "
      "value-error=0.1 score-error=150";
  EXPECT_EQ(katago_codec({15, 2, true, false, 1, 2, 3, 4, 0.1F, 150})->name(), katago);
  for (const std::string& name :
       std::vector<std::string>{katago, "leela-zero format=2 side=19", "kiai-1", "kiai-2"}) {
    EXPECT_EQ(make_codec(name)->name(), name);
    EXPECT_THROW(make_codec(name + " more=1"), Error);
    EXPECT_THROW(make_codec(name.substr(0, name.rfind(' ') + 3)), Error);
  }
  for (const char* name : {"", "kiai-3", "leela-zero format=3 side=19",
                           "leela-zero format=1 side=20", "leela-zero side=2 format=2"}) {
    EXPECT_THROW(make_codec(name), Error) << name;
  }
  for (const KataGoFormat& format : std::initializer_list<KataGoFormat>{
           {.version = 7}, {.version = 18}, {.policy_channels = 3}, {.lead_multiplier = NAN}}) {
    EXPECT_THROW(katago_codec(format), Error);
  }
}

}  // namespace
}  // namespace kiai::test
