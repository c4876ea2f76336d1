#include "selfplay/teacher.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "backend/cpu/cpu_backend.h"
#include "base/numeric.h"
#include "data/games/chunk.h"
#include "data/import/sgf_games.h"
#include "data/replay/rows.h"
#include "net/inputs/extended_codec.h"
#include "selfplay/selfplay.h"
#include "support/boards.h"
#include "support/fake_backend.h"
#include "support/foreign_nets.h"
#include "support/games.h"
#include "support/rows.h"

namespace kiai::test {
namespace {

using namespace selfplay;

class TeacherTest : public testing::Test {
 protected:
  backend::Model load(const std::string& file) const {
    return backend::Model::load(*cpu, net::decode_net(file));
  }

  // Whether the row's targets are what the net says of the position under that symmetry.
  static bool is_taught(data::Rows& rows, int row, const backend::RawOutput& said) {
    const auto is_near = [&](const char* target, float wanted) {
      return std::fabs(target_scalars(rows, row, target)[0] - wanted) < 1e-3F;
    };
    bool agrees = is_near("value", said.prediction.win) &&
                  is_near("score", said.prediction.score) && is_near("lead", said.prediction.lead);
    for (std::size_t move = 0; move < said.policy.size(); ++move) {
      const double share = std::pow(target_grid(rows, row, "policy")[move] / 255.0, 2);
      agrees &= std::fabs(share - std::max(said.policy[move], 0.0F)) < 0.005;
    }
    for (std::size_t point = 0; point < said.ownership.size(); ++point) {
      const double owner = target_grid(rows, row, "ownership")[point] / 32.0 - 1;
      agrees &= std::fabs(owner - said.ownership[point]) < 0.02;
    }
    return agrees;
  }

  // With every method that varies a game.
  static std::vector<data::GameRecord> play_taught_games(Teacher& teacher, std::size_t count) {
    const SelfPlayParams params{.size = {7, 7},
                                .mix = {{{{5, 4}, 0.5}}},
                                .start = {.fork_share = 0.3F,
                                          .fork_depth = 1,
                                          .handicap_share = 0.6F,
                                          .other_rules_share = 0.8F},
                                .careless = {.weak_share = 0.3F, .ladder_share = 0.3F},
                                .counts_by_rules = true};
    FakeBackend uniform;
    const SelfPlayer student{std::make_shared<backend::LoadedNet>(net::extended::kIoShape),
                             {},
                             0,
                             net::extended::codec()};
    Channel<data::GameRecord> channel(4);
    const SelfPlay selfplay(uniform, params, {.thins_rare_boards = true}, student, 1, channel,
                            &teacher);
    std::vector<data::GameRecord> games;
    while (games.size() < count) {
      selfplay.check();
      if (auto game = channel.pop_within(Seconds(0.1))) games.push_back(std::move(*game));
    }
    return games;
  }

  std::unique_ptr<backend::Backend> cpu = backend::make_cpu_backend({});
  Random random{1};
};

TEST_F(TeacherTest, EveryRowOfEveryKindOfGameHoldsWhatTheNetSays) {
  Teacher teacher(load(katago_net_file({.blocks = "g"})), Digest{7}, 1);
  const data::Chunk chunk{.games = play_taught_games(teacher, 30)};
  std::set<std::string> kinds;
  for (const data::GameRecord& game : data::decode_chunk(data::encode_chunk(chunk)).games) {
    EXPECT_EQ(game.labels.value().teacher, Digest{7});
    EXPECT_NO_THROW(data::write_sgf_game(game));
    data::Rows rows{game.size, data::RowLayout(net::extended::codec())};
    rows.append(game);
    go::Position position = game.start();
    int row = 0;
    for (const data::GameRecord::Turn& turn : game.turns) {
      bool is_found = turn.rows == 0;
      for (int symmetry = 0; symmetry < 8 && !is_found; ++symmetry) {
        is_found = is_taught(rows, row, evaluate_raw(teacher.model(), position, {symmetry}));
      }
      ASSERT_TRUE(is_found) << "row " << row << " under " << go::format_rules(game.rules);
      row += turn.rows;
      position.play(turn.move);
    }
    EXPECT_EQ(game.black_lead, position.has_no_result() ? 0 : go::black_lead_by_rules(position));
    kinds.insert(go::format_board_size(game.size));
    if (position.phase() > 0) kinds.insert("encore");
    if (!game.handicap.empty()) kinds.insert("handicap");
    if (game.rules.tax != go::Tax::kNone) kinds.insert("tax");
    if (game.rules.is_plain()) kinds.insert("plain");
  }
  EXPECT_THAT(kinds, testing::ElementsAre("5x4", "7x7", "encore", "handicap", "plain", "tax"));
}

TEST_F(TeacherTest, LeelaZerosNetGivesAValueOnlyAtItsKomiAndNeverAScore) {
  Teacher teacher(load(leela_net_file({.side = 5, .value_width = 4})), {}, 1);
  std::vector games{random_game({5, 5}, 9, random), random_game({5, 5}, 9, random)};
  games[0].rules.komi = 7.5F;
  games[1].rules.komi = 0.5F;
  ASSERT_TRUE(teacher.label(games));
  EXPECT_EQ(games[0].labels->chances.size(), 9);
  EXPECT_TRUE(games[1].labels->chances.empty());
  for (const data::GameRecord& game : games) {
    EXPECT_EQ(game.row_count(), 9);
    EXPECT_TRUE(game.labels->points.empty() && game.labels->ownership.empty());
  }

  games[0].rules.scoring = go::Scoring::kTerritory;
  EXPECT_THROW(teacher.label(games), Error);
  std::vector others{random_game({4, 4}, 3, random)};
  EXPECT_THROW(teacher.label(others), Error);
}

TEST_F(TeacherTest, KeepsTheRowsThatEachTurnMakes) {
  Teacher teacher(load(katago_net_file()), {}, 1);
  std::vector games{random_game({4, 4}, 3, random)};
  games[0].turns[0].rows = 3;
  games[0].turns[1].rows = 0;
  teacher.label(games);
  EXPECT_EQ(games[0].row_count(), 4);
  EXPECT_EQ(games[0].turns[1].policy_size, 0);
  EXPECT_EQ(games[0].labels->points.size(), 2);
}

TEST_F(TeacherTest, RefusesAnAnswerThatIsNoNumber) {
  FakeBackend broken([](net::NetInput /*input*/, std::span<float> row) { row.back() = NAN; });
  Teacher teacher({&broken, fake_net(), net::native::codec()}, {}, 1);
  std::vector games{random_game({4, 4}, 3, random)};
  EXPECT_THROW(teacher.label(games), Error);
}

TEST_F(TeacherTest, OnAGpuGamesWaitUntilTheirBoardFillsSomeBatches) {
  FakeBackend gpu;
  gpu.facts.is_gpu = true;
  Teacher teacher({&gpu, fake_net(), net::native::codec()}, {}, 1);
  LabelQueue queue(teacher);
  EXPECT_TRUE(queue.exchange({random_game({5, 5}, 10, random)}, {}).empty());
  std::vector<data::GameRecord> labelled;
  int rows = 0;
  for (; labelled.empty(); rows += 10) {
    ASSERT_EQ(gpu.evaluations(), 0);
    labelled = queue.exchange({random_game({6, 6}, 10, random)}, {});
  }
  EXPECT_EQ(rows, round_up(teacher.worthwhile_rows({6, 6}), 10));
  EXPECT_EQ(gpu.evaluations(), rows);
  EXPECT_EQ(std::ssize(labelled), rows / 10);
  for (const data::GameRecord& game : labelled) EXPECT_EQ(game.labels->points.size(), 10);
}

TEST_F(TeacherTest, AGameOnARareBoardDoesNotWaitForEver) {
  FakeBackend gpu;
  gpu.facts.is_gpu = true;
  Teacher teacher({&gpu, fake_net(), net::native::codec()}, {}, 1);
  LabelQueue queue(teacher);
  std::vector<data::GameRecord> labelled = queue.exchange({random_game({5, 5}, 2, random)}, {});
  for (int game = 0; game < LabelQueue::kLongestWait; ++game) {
    ASSERT_TRUE(labelled.empty());
    labelled = queue.exchange({random_game({6, 6}, 2, random)}, {});
  }
  ASSERT_EQ(labelled.size(), 1U);
  EXPECT_EQ(labelled.front().size, (go::BoardSize{5, 5}));
}

TEST_F(TeacherTest, AStopLeavesNoGameHalfLabelled) {
  std::stop_source stop;
  FakeBackend backend(
      [&](net::NetInput /*input*/, std::span<float> /*row*/) { stop.request_stop(); });
  Teacher teacher({&backend, fake_net(), net::native::codec()}, {}, 1);
  EXPECT_TRUE(
      LabelQueue(teacher).exchange({random_game({6, 6}, 20, random)}, stop.get_token()).empty());
  EXPECT_LT(backend.evaluations(), 20);
}

TEST(CarelessPlay, ChasesAndRunsAlongALadderToTheEdge) {
  go::Position position = position_from(R"(
      .........
      ..XX.....
      .XO......
      .........
      .........
      .........
      .........
      .........
      .........)");
  play(position, "C6");
  while (const std::optional<go::Move> move = next_ladder_move(position)) position.play(*move);
  const go::Point chased = move_at("C7", position.size());
  int stones = 0;
  position.board().for_each_stone(chased, [&](go::Point /*stone*/) { ++stones; });
  EXPECT_GE(stones, 10);
  EXPECT_LE(position.board().liberties(chased), 2);
}

TEST(CarelessPlay, AWeakPlayerMakesUnlikelyMovesMoreOften) {
  mcts::SearchResult result{.moves = {{.action = 0, .logit = 5}, {.action = 1, .logit = 0}}};
  const go::Position position({3, 3}, {});
  Random random(1);
  EXPECT_EQ(CarelessPlay({}, random).choose(position, result, random), std::nullopt);
  int unlikely = 0;
  for (int game = 0; game < 2000; ++game) {
    unlikely += CarelessPlay({.weak_share = 1}, random).choose(position, result, random).value();
  }
  EXPECT_NEAR(unlikely, 100, 40);  // The policy itself would give 13.
}

TEST(CarelessPlay, InACloseGameWhoeverIsAheadTakesLessCare) {
  const go::Position position({3, 3}, {});
  Random random(1);
  const auto unlikely_moves_at = [&](float value) {
    mcts::SearchResult result{.moves = {{.action = 0, .logit = 2}, {.action = 1, .logit = 0}}};
    result.value = value;
    int count = 0;
    for (int game = 0; game < 2000; ++game) {
      count += CarelessPlay({.close_share = 1}, random).choose(position, result, random).value();
    }
    return count;
  };
  // The policy itself would give 238.
  EXPECT_NEAR(unlikely_moves_at(1), 387, 60);
  EXPECT_NEAR(unlikely_moves_at(0), 109, 35);
  EXPECT_LT(unlikely_moves_at(-1), 20);
}

}  // namespace
}  // namespace kiai::test
