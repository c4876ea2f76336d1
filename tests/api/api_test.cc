// libkiai, through its C functions alone.
#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "api/kiai.h"
#include "base/io/scratch_directory.h"
#include "base/stopwatch.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

// Programs that are already compiled depend on these.
static_assert(sizeof(kiai_position) == 384 && sizeof(kiai_evaluation) == 2900 &&
              sizeof(kiai_candidate) == 88 && sizeof(kiai_report) == 5744);

class Api : public testing::Test {
 protected:
  void SetUp() override {
    start("random:1x16");
    ASSERT_EQ(kiai_new_game(engine, 5, 4, nullptr, 0.5), KIAI_OK);
  }
  ~Api() override { kiai_destroy(engine); }

  void start(const char* net) {
    kiai_destroy(engine);
    const char* options[] = {"backend=cpu", "threads = 2", "cache-mb=1", "seed=1", nullptr};
    ASSERT_EQ(kiai_create(net, options, &engine), KIAI_OK) << kiai_last_error();
  }

  kiai_position position() const {
    kiai_position now{};
    EXPECT_EQ(kiai_get_position(engine, &now), KIAI_OK);
    return now;
  }

  static void expect_refusal(kiai_status status, const char* reason,
                             kiai_status expected = KIAI_BAD_ARGUMENT) {
    EXPECT_EQ(status, expected) << reason;
    EXPECT_THAT(kiai_last_error(), HasSubstr(reason));
  }

  kiai_engine* engine = nullptr;
  kiai_report report{};
};

TEST_F(Api, PlaysCapturesAndTakesBack) {
  for (const auto& [color, move] : {std::pair{KIAI_WHITE, 0}, {KIAI_BLACK, 1}, {KIAI_BLACK, 5}}) {
    ASSERT_EQ(kiai_play(engine, color, move), KIAI_OK);
  }
  EXPECT_EQ(position().stones[0], KIAI_EMPTY);
  EXPECT_EQ(position().to_move, KIAI_WHITE);
  ASSERT_EQ(kiai_undo(engine), KIAI_OK);
  EXPECT_EQ(position().stones[0], KIAI_WHITE);

  kiai_play(engine, KIAI_BLACK, KIAI_PASS);
  kiai_play(engine, KIAI_WHITE, KIAI_PASS);
  EXPECT_TRUE(position().is_over);
  EXPECT_EQ(kiai_search(engine, 10, 0, nullptr, nullptr, &report), KIAI_OK);
}

TEST_F(Api, ThePolicyCoversExactlyTheLegalMoves) {
  std::int8_t stones[20] = {KIAI_EMPTY, KIAI_BLACK};
  stones[5] = KIAI_BLACK;
  ASSERT_EQ(kiai_set_stones(engine, stones, 20, KIAI_WHITE), KIAI_OK);
  kiai_evaluation evaluation{};
  ASSERT_EQ(kiai_evaluate(engine, &evaluation), KIAI_OK);
  ASSERT_EQ(kiai_search(engine, 8, 0, nullptr, nullptr, &report), KIAI_OK);
  for (const kiai_evaluation* each : {&evaluation, &report.root}) {
    float total = 0;
    for (int move = 0; move <= KIAI_PASS; ++move) {
      const bool is_legal = move == KIAI_PASS || (move > 1 && move < 20 && move != 5);
      EXPECT_EQ(each->policy[move] >= 0, is_legal) << move;
      total += std::max(each->policy[move], 0.0F);
    }
    EXPECT_NEAR(total, 1, 1e-3);
  }
}

TEST_F(Api, FiguresAreFromTheViewOfThePlayerToMove) {
  start(nullptr);
  for (const char* player : {"B", "W"}) {
    const std::string sgf = std::string("(;SZ[9]KM[7]AB[cc][gg][cg][gc][ee]PL[") + player + "])";
    ASSERT_EQ(kiai_load_game(engine, sgf.data(), sgf.size()), KIAI_OK);
    kiai_evaluation evaluation{};
    ASSERT_EQ(kiai_evaluate(engine, &evaluation), KIAI_OK);
    ASSERT_EQ(kiai_search(engine, 3, 0, nullptr, nullptr, &report), KIAI_OK);
    const float sign = *player == 'B' ? 1 : -1;
    for (const kiai_evaluation* each : {&evaluation, &report.root}) {
      EXPECT_GT(sign * (each->win_rate - 0.5), 0.3);
      EXPECT_GT(sign * each->lead, 5);
      EXPECT_GT(sign * each->ownership[40], 0.3);
    }
    EXPECT_GT(sign * report.candidates[0].lead, 5);
    EXPECT_EQ(report.candidates[0].variation[0], report.best_move);
  }
}

TEST_F(Api, ProgressCanEndASearchAndCannotDisturbIt) {
  const auto stop = [](const kiai_report* so_far, void* own) {
    EXPECT_GT(so_far->visits, 0);
    expect_refusal(kiai_undo(static_cast<kiai_engine*>(own)), "in another call");
    return 1;
  };
  EXPECT_EQ(kiai_search(engine, 0, 0, stop, engine, &report), KIAI_OK);
  EXPECT_GT(report.visits, 0);
}

TEST_F(Api, AnotherThreadCancels) {
  kiai_cancel(engine);  // It must not end the next search.
  std::atomic<bool> has_reported = false;
  const std::jthread other([&] {
    has_reported.wait(false);
    kiai_cancel(engine);
  });
  const auto tell = [](const kiai_report*, void* flag) {
    static_cast<std::atomic<bool>*>(flag)->store(true);
    static_cast<std::atomic<bool>*>(flag)->notify_one();
    return 0;
  };
  EXPECT_EQ(kiai_search(engine, 0, 0, tell, &has_reported, &report), KIAI_OK);
  EXPECT_TRUE(has_reported.exchange(true));
  has_reported.notify_one();
}

TEST_F(Api, NoExceptionComesOut) {
  const auto fail = [](const kiai_report*, void*) -> std::int32_t { throw 1; };
  expect_refusal(kiai_search(engine, 0, 0, fail, nullptr, &report), "threw", KIAI_FAILED);
  EXPECT_EQ(kiai_search(engine, 10, 0, nullptr, nullptr, &report), KIAI_OK);
}

TEST_F(Api, ARefusedCallLeavesThePositionAlone) {
  expect_refusal(kiai_undo(engine), "no move");
  ASSERT_EQ(kiai_play(engine, KIAI_BLACK, 7), KIAI_OK);
  expect_refusal(kiai_play(engine, KIAI_WHITE, 7), "illegal");
  for (const int move : {-1, 20, 362, 65'543}) {
    expect_refusal(kiai_play(engine, KIAI_WHITE, move), "off the board");
  }
  expect_refusal(kiai_play(engine, 257, 0), "no player");
  for (const int side : {-1, 0, 1, 20, 265}) {
    expect_refusal(kiai_new_game(engine, side, 9, nullptr, 7), "2 to 19");
  }
  expect_refusal(kiai_new_game(engine, 9, 9, "chess", 7), "names no rules");
  for (const float komi : {NAN, INFINITY, -1e9F}) {
    expect_refusal(kiai_new_game(engine, 9, 9, nullptr, komi), "komi");
  }
  const std::int8_t stones[20] = {3};
  expect_refusal(kiai_set_stones(engine, stones, 19, KIAI_BLACK), "20 points");
  expect_refusal(kiai_set_stones(engine, stones, 20, KIAI_BLACK), "no player");
  expect_refusal(kiai_load_game(engine, "(;SZ[40])", 9), "40", KIAI_FAILED);
  expect_refusal(kiai_search(engine, -1, 0, nullptr, nullptr, &report), "limit");
  expect_refusal(kiai_search(engine, 1, NAN, nullptr, nullptr, &report), "limit");
  expect_refusal(kiai_search(engine, 1, 0, nullptr, nullptr, nullptr), "report is NULL");
  expect_refusal(kiai_evaluate(nullptr, nullptr), "engine is NULL");

  const kiai_position now = position();
  EXPECT_EQ(std::tuple(now.width, now.height, now.komi, now.to_move),
            std::tuple(5, 4, 0.5F, KIAI_WHITE));
  EXPECT_EQ(std::reduce(now.stones, std::end(now.stones)), KIAI_BLACK);
}

TEST_F(Api, AnEngineThatCannotStartSaysWhy) {
  kiai_engine* other = engine;
  expect_refusal(kiai_create("no such net", nullptr, &other), "no such net", KIAI_FAILED);
  EXPECT_EQ(other, nullptr);
  for (const char* option : {"threads", "threads=many", "thraeds=1"}) {
    const char* options[] = {option, nullptr};
    expect_refusal(kiai_create(nullptr, options, &other), "ds");
  }
}

TEST_F(Api, ANetForOneSizeStartsOnItAndKeepsToIt) {
  const ScratchDirectory folder;
  write_file_atomically(folder.path() / "net", leela_net_file({.side = 7}));
  start((folder.path() / "net").c_str());
  expect_refusal(kiai_new_game(engine, 9, 9, nullptr, 7.5), "only on 7x7", KIAI_FAILED);
  EXPECT_EQ(position().width, 7);
  EXPECT_EQ(kiai_search(engine, 10, 0, nullptr, nullptr, &report), KIAI_OK);
  EXPECT_GE(report.visits, 10);
}

}  // namespace
}  // namespace kiai::test
