#include "review/review.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "go/notation.h"
#include "protocol/gtp/gtp_fixture.h"
#include "review/look.h"
#include "review/report/figures.h"
#include "review/report/json.h"
#include "review/reviewer.h"
#include "review/words.h"

namespace kiai::review {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Reviews : public test::GtpFixture {
 protected:
  Reviews() { net->net_traits.has_score = net->net_traits.has_ownership = true; }

  // Turn by turn, Black's lead and the best move. Each point is worth 1% of win rate.
  Review dictate(const std::string& sgf, const std::vector<std::pair<float, const char*>>& turns) {
    file = go::read_game_file(sgf);
    Review review(file->game, model_of(net), options);
    int turn = 0;
    for (const auto& [lead, name] : turns) {
      const go::Move best = *go::parse_move(name, review.size());
      const float win_rate = 0.5F + lead / 100;
      review.set(turn++, {9, win_rate, lead, {{best, 8, win_rate, lead, 0.5F, {best, go::kPass}}}});
    }
    return review;
  }

  // Each move that a search tries disappoints in win rate, so it tries the next. Each gains points,
  // so the player to move seems far ahead at every depth.
  void misjudge_every_move() {
    net->win_rate_for_the_turn = 0.3F;
    net->lead_for_the_turn = -8;
  }

  static std::vector<int> numbers_of(const std::vector<Verdict>& verdicts) {
    std::vector<int> numbers(verdicts.size());
    std::ranges::transform(verdicts, numbers.begin(), &Verdict::number);
    return numbers;
  }

  static constexpr const char* kFourMoves = "(;SZ[5];B[aa];W[bb];B[cc];W[dd])";

  ReviewSettings options{.visits = 3, .seed = 1};
  std::optional<go::GameFile> file;
};

TEST_F(Reviews, ALossIsTheMoversAndTheWorstComesFirst) {
  const Review review =
      dictate(kFourMoves, {{0, "A1"}, {-2, "B1"}, {5, "C1"}, {9, "D1"}, {12, "E1"}});
  EXPECT_THAT(numbers_of(review.mistakes()), ElementsAre(2, 4, 1));
  EXPECT_EQ(mistake_words(review, review.mistakes()[0]),
            "Move 2, White B4: blunder, loses 7.0 points and 7% win rate. Better: B1 pass.");
  EXPECT_EQ(review.verdict(3)->points_lost, 0);
  EXPECT_EQ(review.tally(go::Color::kWhite).points_lost, 10);
  EXPECT_EQ(review.tally(go::Color::kBlack).count(Grade::kInaccuracy), 1);
}

TEST_F(Reviews, TheEnginesOwnChoiceIsNoMistake) {
  const Review review = dictate(kFourMoves, {{0, "A5"}, {-20, "B1"}});
  EXPECT_EQ(review.verdict(1)->grade, Grade::kBest);
  EXPECT_FALSE(review.verdict(2));
}

TEST_F(Reviews, AMissedPointIsToldOnceAtItsCostliest) {
  const auto mistakes = [&](float last_lead) {
    return dictate(kFourMoves, {{0, "A1"}, {-8, "B4"}, {0, "A1"}, {last_lead, "D2"}}).mistakes();
  };
  EXPECT_THAT(numbers_of(mistakes(-7)), ElementsAre(1));
  EXPECT_THAT(mistakes(-7)[0].repeats, ElementsAre(3));
  EXPECT_THAT(numbers_of(mistakes(-9)), ElementsAre(3));
  EXPECT_THAT(mistakes(-9)[0].repeats, ElementsAre(1));
}

TEST_F(Reviews, EachPlayersCostliestMoveIsListed) {
  options.listed = 1;
  const Review review =
      dictate(kFourMoves, {{0, "A1"}, {-20, "B1"}, {-18, "C1"}, {-30, "D1"}, {-27, "E1"}});
  EXPECT_THAT(numbers_of(review.mistakes()), ElementsAre(1, 4));
}

TEST_F(Reviews, TheCandidatesAgreeWithTheVerdict) {
  Review review = dictate(kFourMoves, {{0, "A1"}, {-5, "B1"}});
  const go::Move played = review.move(1).move;
  review.set(0, {9, 0.5F, 0, {{7, 4, 0.5F, 1}, {played, 3, 0.5F, 1}, {8, 1, 0.5F, -1}}});
  const nlohmann::json turn = turn_json(review, 0);
  const nlohmann::json& listed = turn["analysis"]["candidates"];
  EXPECT_EQ(review.verdict(1)->points_lost, 5);
  EXPECT_EQ(listed[0]["lead"], 0);
  EXPECT_EQ(listed[1]["lead"], -5);
  EXPECT_EQ(listed[2]["lead"], -2);
}

TEST_F(Reviews, AMoveIsMeasuredAgainstTheSearchOfTheBetterOne) {
  Review review = dictate(kFourMoves, {{0, "A1"}, {-9, "B1"}});
  PositionReview before = *review.at(0);
  before.candidates[0].checked = {.win_rate = 0.43F, .lead = -7};
  review.set(0, before);
  EXPECT_EQ(review.verdict(1)->grade, Grade::kInaccuracy);
  EXPECT_EQ(review.verdict(1)->points_lost, 2);
  EXPECT_NEAR(review.verdict(1)->win_rate_lost, 0.02F, 1e-6F);
  EXPECT_EQ(review.verdict(1)->better.lead, -7);
  EXPECT_EQ(review.candidates(0).front().lead, -7);
}

TEST_F(Reviews, TheSearchOfTheBetterMoveNeverRaisesALoss) {
  Review review = dictate(kFourMoves, {{0, "A1"}, {-2, "B1"}, {2, "C1"}});
  for (const auto& [turn, lead] : {std::pair(0, 9.0F), std::pair(1, -9.0F)}) {
    PositionReview before = *review.at(turn);
    before.candidates[0].checked = {.win_rate = 0.5F + lead / 100, .lead = lead};
    review.set(turn, before);
  }
  EXPECT_EQ(review.verdict(1)->points_lost, 2);
  EXPECT_EQ(review.verdict(2)->points_lost, 4);
  EXPECT_NEAR(review.verdict(2)->win_rate_lost, 0.04F, 1e-6F);
}

TEST_F(Reviews, ARefutedBetterMoveGivesWayToTheNext) {
  Review review = dictate(kFourMoves, {{0, "A1"}, {-9, "B1"}});
  const go::Move played = review.move(1).move;
  PositionReview before{9, 0.5F, 0, {{7, 4, 0.5F, 0}, {played, 3, 0.5F, 0}, {8, 1, 0.5F, -1}}};
  const auto check = [&](int index, float lead) {
    before.candidates[index].checked = {.lead = lead};
    review.set(0, before);
    std::vector<std::pair<go::Move, float>> shown;
    for (const Candidate& each : review.candidates(0)) shown.emplace_back(each.move, each.lead);
    return shown;
  };
  EXPECT_THAT(check(0, -12), ElementsAre(Pair(8, -1), Pair(7, -12), Pair(played, -9)));
  EXPECT_EQ(review.verdict(1)->points_lost, 8);
  EXPECT_FALSE(review.verdict(1)->better.checked);
  EXPECT_THAT(check(2, -20), ElementsAre(Pair(7, -12), Pair(played, -9), Pair(8, -20)));
  EXPECT_EQ(review.verdict(1)->points_lost, 0);
}

TEST_F(Reviews, ALookJudgesAsASecondLookDoes) {
  misjudge_every_move();
  search::AnalysisPool pool(model_of(net), {.threads = 1});
  Look look(pool, go::Position({5, 5}, {}), {go::kPass});
  look.start(3);
  std::optional<PositionReview> found;
  while (!(found = look.advance(Seconds(1)))) continue;
  const Verdict verdict = judge_move(*found, found->played.at(0), true);
  ASSERT_TRUE(verdict.better.checked);
  EXPECT_LT(verdict.grade, Grade::kInaccuracy);
}

TEST_F(Reviews, SettledTurnsAreNotSearchedAgainAndADroppedGameIsNotHeardOf) {
  search::AnalysisPool pool(model_of(net), {.threads = 1});
  const go::Game game = go::read_game_file(kFourMoves).game;
  const Review first = review_game(pool, game, options);
  Reviewer::Plan plan;
  for (int turn = 0; turn < 3; ++turn) plan.known.emplace_back(first.settled(turn));

  Reviewer reviewer(pool, options);
  std::set<int> turns;
  int dropped_turns = 0;
  const Review& dropped =
      reviewer.add(game, {[&](const Review& /*review*/, int /*turn*/) { ++dropped_turns; }});
  reviewer.add(game, {[&](const Review& /*review*/, int turn) { turns.insert(turn); }}, plan);
  reviewer.advance(Seconds(0));
  reviewer.drop(dropped);
  dropped_turns = 0;
  while (!reviewer.is_done()) reviewer.advance(Seconds(1));
  EXPECT_THAT(turns, ElementsAre(3, 4));
  EXPECT_EQ(dropped_turns, 0);
}

TEST_F(Reviews, EveryTurnIsSketchedBeforeAnyIsSearched) {
  search::AnalysisPool pool(model_of(net), {.threads = 1});
  Reviewer reviewer(pool, options);
  std::string heard;
  const auto on_turn = [&](const Review& review, int turn) {
    heard += review.at(turn)->visits >= options.visits ? 'T' : '?';
  };
  reviewer.add(go::read_game_file(kFourMoves).game,
               {.on_turn = on_turn, .on_sketch = [&](int /*turn*/, Outlook) { heard += 's'; }});
  while (!reviewer.is_done()) reviewer.advance(Seconds(1));
  EXPECT_THAT(heard, testing::MatchesRegex("s{5}T{5,}"));
}

TEST_F(Reviews, MistakesThatAreNotListedAreSuspectsToo) {
  options.listed = 1;
  const Review review =
      dictate(kFourMoves, {{0, "A1"}, {-4, "B1"}, {-2, "C1"}, {-12, "D1"}, {-7, "E1"}});
  EXPECT_THAT(review.suspects(), ElementsAre(3, 4, 1));
}

TEST_F(Reviews, NobodyIsBlamedForWhatTheNetMisjudgesAfterAnyMove) {
  misjudge_every_move();
  options.listed = 1;
  search::AnalysisPool pool(model_of(net), {.threads = 2});
  const go::Game game =
      go::read_game_file("(;SZ[9];B[aa];W[bb];B[cc];W[dd];B[ee];W[ff];B[];W[gg])").game;
  const Review checked = review_game(pool, game, options);
  EXPECT_THAT(checked.suspects(), ElementsAre());
  EXPECT_GT(checked.at(0)->lead - checked.at(1)->lead, 6);

  options.second_looks = 0;
  EXPECT_GE(review_game(pool, game, options).suspects().size(), 6);
}

TEST_F(Reviews, ProgressNeverGoesBackAsMistakesTurnUp) {
  misjudge_every_move();
  search::AnalysisPool pool(model_of(net), {.threads = 1});
  Reviewer reviewer(pool, options);
  reviewer.add(go::read_game_file(kFourMoves).game, {});
  std::vector<double> left;
  for (; !reviewer.is_done(); reviewer.advance(Seconds(1))) left.push_back(reviewer.games_left());
  EXPECT_TRUE(std::ranges::is_sorted(left, std::greater()));
  EXPECT_LT(left.back(), 0.5);
}

TEST_F(Reviews, PositionsAreTheSameInAnyOrder) {
  const std::string sgf = "(;SZ[5]AB[ee];W[aa];B[ba];AE[ee];B[ab];W[];B[cc])";
  const Review review = dictate(sgf, {});
  for (const int turn : {0, 3, 3, 4, 1, 5, 2}) {
    EXPECT_EQ(review.position(turn).key(),
              go::read_sgf(sgf, review.game().position().rules(), turn + 1).position().key());
  }
}

TEST_F(Reviews, ADiagramNamesTheMovesThatItCannotShow) {
  const go::Position position = go::read_sgf("(;SZ[5];B[aa])", {}).position();
  const std::vector<go::Move> line{1, 2, 0, go::kPass, 1};
  EXPECT_EQ(draw_diagram(position, line, "").hidden_moves, "3 at A5, 4 passes, 5 at B5");
}

TEST_F(Reviews, EachFormSaysWhoIsBlackAndWhatWasGuessed) {
  const Review review = dictate("(;SZ[5]PB[ann]PW[bo]WR[3k];B[aa])", {{0, "A1"}, {-9, "B1"}});
  const std::string html = review_html(review, *file);
  EXPECT_THAT(html, HasSubstr("<th><bdi>ann as Black</bdi><th><bdi>bo (3k) as White</bdi>"));
  EXPECT_THAT(html, HasSubstr("komi 6.5 (a guess)"));
  for (const std::string& text : {html, annotated_sgf(review, *file), review_json(review, *file)}) {
    EXPECT_THAT(text, HasSubstr("Komi 6.5 is a guess, because the record states none."));
  }
}

TEST_F(Reviews, HandicapMovesAndEditsAreNotJudged) {
  const Review review =
      dictate("(;SZ[5];B[aa];B[bb];AE[aa];W[cc])", {{0, "A1"}, {-9, "A1"}, {-19, "A1"}, {0, "A1"}});
  EXPECT_THAT(numbers_of(review.mistakes()), ElementsAre(3));
}

TEST_F(Reviews, ANetWithoutAScoreJudgesByWinRate) {
  net->net_traits.has_score = false;
  const Review review = dictate(kFourMoves, {{0, "A1"}, {-4, "B1"}, {8, "C1"}});
  EXPECT_THAT(numbers_of(review.mistakes()), ElementsAre(2));
  EXPECT_EQ(review.verdict(2)->grade, Grade::kMistake);
  EXPECT_THAT(review.caveats(), ElementsAre(HasSubstr("no score")));
  EXPECT_THAT(review_html(review, *file), testing::Not(HasSubstr("Lead")));
}

TEST_F(Reviews, EachBuiltInNetSaysHowFarToTrustIt) {
  options.has_built_in_net = true;
  backend::Model model = model_of(net);
  for (const auto& [name, error] :
       {std::pair{"builtin", "1.4 points"}, {"builtin:all", "4 points"}}) {
    model.name = name;
    EXPECT_THAT(Review(go::Game({9, 9}, {}), model, options).caveats(),
                ElementsAre(HasSubstr(error), HasSubstr("--net")));
  }
}

TEST_F(Reviews, TheNetFor9x9SaysSoOnOtherBoards) {
  backend::Model model = model_of(net);
  model.name = "builtin:9x9";
  EXPECT_THAT(Review(go::Game({9, 9}, {}), model, options).caveats(), ElementsAre());
  EXPECT_THAT(Review(go::Game({9, 13}, {}), model, options).caveats(),
              ElementsAre(HasSubstr("only 9x9")));
}

TEST_F(Reviews, AnnotationsComeAfterWhatTheRecordHad) {
  const Review review = dictate("(;SZ[5]C[hi];B[aa]C[a\\]b](;W[bb]TE[1])(;W[ee]C[mine]))",
                                {{0, "A1"}, {-4, "B1"}, {3, "C1"}});
  const go::GameFile annotated = go::read_game_file(annotated_sgf(review, *file));
  EXPECT_EQ(annotated.game.steps(), file->game.steps());
  const std::vector<go::SgfNode>& nodes = annotated.tree.nodes;
  EXPECT_THAT(nodes[0].text("C"), testing::StartsWith("hi\n\nReviewed by kiai"));
  EXPECT_THAT(nodes[1].text("C"), testing::StartsWith("a]b\n\nkiai: Black 46%, W+4.0.\nMove 1"));
  EXPECT_EQ(nodes[1].text("BM"), "1");
  EXPECT_FALSE(nodes[2].has("BM"));
  ASSERT_EQ(nodes[1].children.size(), 3);
  EXPECT_EQ(nodes[nodes[1].children[1]].text("C"), "mine");
  EXPECT_EQ(nodes[nodes[1].children[2]].text("W"), "be");
}

TEST_F(Reviews, AMoveInTheRootGetsNoVariation) {
  const Review review = dictate("(;SZ[5]B[aa])", {{0, "A1"}, {-9, "B1"}});
  EXPECT_EQ(go::read_game_file(annotated_sgf(review, *file)).tree.nodes.size(), 1);
}

TEST_F(Reviews, TheJsonIsAsInTheSampleOfItsVersion) {
  const Review review = dictate("(;SZ[3:2]PB[\"a\"]KM[0];B[aa];W[])", {{1, "B1"}, {-6, "C1"}});
  std::ifstream sample(KIAI_SOURCE_DIR "/tests/samples/review-v1.json");
  nlohmann::json written = nlohmann::json::parse(review_json(review, *file));
  EXPECT_EQ(written.erase("notes"), 1);  // Not in the version's first files.
  EXPECT_EQ(written, nlohmann::json::parse(sample));
}

TEST_F(Reviews, ANameCannotSteerATerminalOrFillAPage) {
  EXPECT_EQ(one_line(" a\x1b[2J\nb\u009b\xff"), "a [2J b \uFFFD");
  EXPECT_EQ(one_line(std::string(199, 'a') + "éé"), std::string(199, 'a') + "…");
}

TEST_F(Reviews, SearchesEachTurnFromBlacksView) {
  net->black_win_rate = 0.75F;
  net->black_lead = 4;
  search::AnalysisPool pool(model_of(net), {.threads = 2});
  std::vector<int> turns;
  const Review review = review_game(pool, go::read_game_file(kFourMoves).game, options,
                                    [&](const Review&, int turn) { turns.push_back(turn); });
  EXPECT_THAT(turns, testing::UnorderedElementsAre(0, 1, 2, 3, 4));
  for (const int turn : turns) {
    EXPECT_NEAR(review.at(turn)->win_rate, 0.75F, 0.01F);
    EXPECT_NEAR(review.at(turn)->lead, 4, 0.01F);
    EXPECT_NEAR(review.at(turn)->ownership.at(0), 0.25F, 0.01F);
  }
}

TEST_F(Reviews, StopsWhenAsked) {
  search::AnalysisPool pool(model_of(net), {.threads = 1});
  std::stop_source source;
  const Review review = review_game(
      pool, go::read_game_file(kFourMoves).game, options,
      [&](const Review&, int /*turn*/) { source.request_stop(); }, source.get_token());
  EXPECT_FALSE(review.at(4));
}

TEST_F(Reviews, GamesOfSeveralSizesRunSideBySide) {
  search::AnalysisPool pool(model_of(net), {.threads = 1, .batch = 32});
  Reviewer reviewer(pool, options);
  int done = 0;
  for (const char* sgf : {kFourMoves, "(;SZ[7:3];B[];W[];B[aa])", "(;SZ[9])"}) {
    reviewer.add(go::read_game_file(sgf).game, {.on_done = [&](const Review& review) {
                   ++done;
                   for (int turn = 0; turn <= review.move_count(); ++turn) {
                     EXPECT_EQ(review.at(turn)->visits, 3);
                   }
                 }});
  }
  EXPECT_EQ(reviewer.games_left(), 3);
  while (!reviewer.is_done()) {
    const double before = reviewer.games_left();
    reviewer.advance(Seconds(1));
    EXPECT_LE(reviewer.games_left(), before);
  }
  EXPECT_EQ(done, 3);
}

}  // namespace
}  // namespace kiai::review
