#include "net/model/named_nets.h"

#include <gtest/gtest.h>

#include "backend/factory.h"
#include "base/io/scratch_directory.h"
#include "base/io/sha256.h"
#include "engine/engine_nets.h"
#include "search/analysis/game.h"
#include "search/pool/analysis.h"
#include "support/fake_backend.h"

namespace kiai::engine {
namespace {

TEST(BuiltInNets, AreSmallAndSayWhetherTheyLearntFromZero) {
  EXPECT_EQ(net::load_named_net("builtin").provenance.at("zero"), "false");
  EXPECT_EQ(net::load_named_net("builtin:all").provenance.at("zero"), "true");
  std::size_t bytes = 0;
  for (const std::string& name : net::built_in_net_names()) {
    bytes += net::built_in_net_file(name).size();
  }
  EXPECT_LT(bytes, 16'000'000U);
}

TEST(BuiltInNets, TheDefaultOneIsToldTheRulesAndKnowsAFairKomi) {
  const EngineNets nets({.kind = backend::BackendKind::kCpu}, 0, "builtin");
  // A fair komi on 7x7 is 9 by area.
  const auto lead_at = [&](float komi) {
    return backend::evaluate_raw(nets.main, go::Position({7, 7}, {.komi = komi})).prediction.lead;
  };
  EXPECT_TRUE(nets.main.codec->traits().reads_rules);
  EXPECT_NEAR(lead_at(9), 0, 2);
  EXPECT_NEAR(lead_at(0), 9, 3);
}

TEST(BuiltInNets, TheDefaultOneKeepsTheLadderGuard) {
  const net::NetTraits traits = net::load_named_net("builtin").codec->traits();
  EXPECT_TRUE(
      search::AnalysisSetup::of(traits, {}, go::Position({9, 9}, {})).settings.ladder_guard);
}

TEST(BuiltInNets, TheLastPassIsCountedAlsoInATreeThatIsKept) {
  const EngineNets nets({.kind = backend::BackendKind::kCpu}, 0, "builtin");
  go::Position position({7, 7}, *go::named_rules("japanese"));
  // Black's wall holds 21 points, and White's 14. Black then passes.
  for (int y = 0; y < 7; ++y) {
    for (const int x : {3, 4}) position.play(position.size().point(x, y));
  }
  search::AnalysisPool pool(nets.main, {.threads = 1});
  search::Analysis analysis(pool);
  for (int passes = 0; passes < 2; ++passes) {
    if (passes > 0) position.play(go::kPass);
    analysis.start(position, {}, {.visits = 200});
    analysis.wait();
  }
  const auto moves = analysis.report().moves;
  const auto pass = std::ranges::find(moves, go::kPass, [](const auto& one) { return one.move; });
  ASSERT_NE(pass, moves.end());
  EXPECT_NEAR(pass->stats.lead, 14 + 6.5 - 21, 1e-3);
}

TEST(NetIdentities, ComeFromTheContent) {
  for (const std::string& name : net::built_in_net_names()) {
    EXPECT_EQ(net::net_identity(name), to_hex(sha256(net::built_in_net_file(name)))) << name;
  }
  const ScratchDirectory scratch;
  const auto identity_with = [&](const char* bytes) {
    write_file_atomically(scratch.path() / "latest", bytes);
    return net::net_identity((scratch.path() / "latest").string());
  };
  EXPECT_NE(identity_with("a"), identity_with("b"));
}

TEST(PoolLayouts, ADriverThatWantsFewThreadsGetsFewAndLargeBatches) {
  test::FakeBackend backend;
  backend.facts = {.is_gpu = true, .search_threads = 1};
  const search::AnalysisPool pool(backend::Model::load(backend, net::load_named_net("random:1x8")),
                                  {});
  EXPECT_EQ(pool.layout().threads, 1);
  EXPECT_EQ(pool.layout().batch, 256);
}

}  // namespace
}  // namespace kiai::engine
