// What may differ in WebAssembly: its vector code on real nets, and a pool that has no threads.
#include <gtest/gtest.h>

#include "backend/measure/sample_positions.h"
#include "backend/raw_io.h"
#include "base/os/threading.h"
#include "base/text/decoding.h"
#include "net/model/named_nets.h"
#include "review/reviewer.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

void expect_reference_outputs(std::string_view file, go::BoardSize size) {
  const net::Net net = net::decode_net(file);
  const net::Codec& codec = *net.codec;
  const auto cpu = backend::make_unchecked_backend({.kind = backend::BackendKind::kCpu});
  const auto reference = backend::make_backend({.kind = backend::BackendKind::kReference});
  ASSERT_EQ(cpu->info().device, "WASM");
  const backend::NetHandle loaded = cpu->load(net.graph);
  const std::vector<go::Position> positions = sample_positions(*cpu, loaded, size, 2, 1, codec);
  const backend::OutputRows actual = evaluate_positions(*cpu, loaded, positions, codec);
  const backend::OutputRows expected =
      evaluate_positions(*reference, reference->load(net.graph), positions, codec);
  EXPECT_TRUE(rows_agree(actual, expected, 1e-4));
  const backend::Deviation deviation =
      backend::measure_deviation(positions, actual, expected, codec);
  EXPECT_TRUE(deviation.is_acceptable(cpu->info()));
  fmt::print("policy {:.1e}, win rate {:.1e}\n", deviation.policy, deviation.win_rate);
}

TEST(WasmNets, TheBuiltInOnesMatchTheReference) {
  expect_reference_outputs(net::taught_net(), {19, 19});
  expect_reference_outputs(net::net_for_all_boards(), {13, 9});
}

TEST(WasmNets, LeelaZerosMatchTheReference) {
  expect_reference_outputs(gzipped(leela_net_file({.blocks = 2, .channels = 32})), {9, 9});
}

TEST(WasmNets, KataGosMatchTheReference) {
  expect_reference_outputs(katago_net_file({.version = 8, .binary = false}), {9, 9});
  expect_reference_outputs(gzipped(katago_net_file({.version = 15, .channels = 32})), {19, 19});
  expect_reference_outputs(katago_net_file({.version = 15, .has_metadata = true}), {9, 9});
}

TEST(WasmNets, KataGosTransformersMatchTheReference) {
  const KataGoSpec spec{.version = 17, .blocks = "afrf(lf)", .tip = KataGoSpec::Tip::kPointRms};
  expect_reference_outputs(katago_net_file(spec), {13, 13});
}

TEST(WasmText, GuessesAndDecodesChinese) {
  const std::string bytes =
      "PB[\xc4\xf4\xce\xc0\xc6\xbd]C[\xba\xda\xc6\xe5\xd6\xd0\xc5\xcc\xca\xa4]";
  EXPECT_EQ(decode_text(bytes, "").text, "PB[聂卫平]C[黑棋中盘胜]");
}

// Each run has one of these, which shows that it runs on the host that it means to.
TEST(IsolatedHost, HasThreads) { EXPECT_TRUE(can_start_threads()); }
TEST(PlainHost, HasNoThreads) { EXPECT_FALSE(can_start_threads()); }

class WasmPool : public testing::Test {
 protected:
  std::unique_ptr<backend::Backend> cpu = backend::make_backend({});
  search::AnalysisPool pool{backend::Model::load(*cpu, net::load_named_net("random:1x16"))};
  go::Position empty{{9, 9}, go::Rules{}};
};

TEST_F(WasmPool, PollingAloneEndsASearch) {
  search::Analysis analysis(pool);
  analysis.start(empty, {}, {.visits = 50});
  while (!analysis.wait_for(0)) continue;
  EXPECT_EQ(analysis.report().root.visits, 50);
}

TEST_F(WasmPool, WaitingForOneSearchAdvancesAnother) {
  search::Analysis endless(pool);
  search::Analysis brief(pool);
  endless.start(empty, {}, {});
  EXPECT_FALSE(endless.wait_for(0.01));
  const std::int64_t before = endless.report().root.visits;
  brief.start(empty, {}, {.visits = 200});
  brief.wait();
  endless.stop();
  EXPECT_GT(endless.report().root.visits, before);
}

TEST_F(WasmPool, ReviewsAGame) {
  go::Game game({9, 9}, {});
  for (const go::Move move : {20, 60, 24, 56}) game.play(game.position().to_move(), move);
  const review::Review review = review::review_game(pool, game, {.visits = 4});
  for (int turn = 0; turn <= 4; ++turn) EXPECT_TRUE(review.at(turn));
}

}  // namespace
}  // namespace kiai::test
