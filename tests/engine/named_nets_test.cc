#include "net/model/named_nets.h"

#include <gtest/gtest.h>

#include "backend/factory.h"
#include "base/io/scratch_directory.h"
#include "base/io/sha256.h"
#include "engine/engine_nets.h"
#include "search/pool/analysis.h"
#include "support/fake_backend.h"

namespace kiai::engine {
namespace {

TEST(BuiltInNets, AreSmallAndTheOneThatCarriedOnIsStillZero) {
  EXPECT_EQ(net::load_named_net("builtin:all").provenance.at("zero"), "true");
  std::size_t bytes = 0;
  for (const char* name : {"builtin:9x9", "builtin:all"}) {
    bytes += net::encode_net(net::load_named_net(name)).size();
  }
  EXPECT_LT(bytes, 10'000'000U);
}

TEST(BuiltInNets, TheBoardChoosesBetweenThem) {
  const std::unique_ptr<backend::Backend> cpu =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  // The net's own value of the empty board, and then a short search's.
  const auto values_of = [](const backend::Model& model, go::BoardSize size) {
    const go::Position empty(size, {});
    search::AnalysisPool pool(model, {.threads = 1});
    search::Analysis analysis(pool);
    analysis.start(empty, {}, {.visits = 2});
    analysis.wait();
    return std::pair(backend::evaluate_raw(model, empty).prediction.value(),
                     analysis.report().root.win_rate);
  };
  const auto values_named = [&](const char* name, go::BoardSize size) {
    return values_of(EngineNets({.kind = backend::BackendKind::kCpu}, 0, name).main, size);
  };
  for (const go::BoardSize size : {go::BoardSize{9, 9}, {9, 7}, {13, 13}}) {
    const bool is_9x9 = size == go::BoardSize{9, 9};
    const auto right = values_named(is_9x9 ? "builtin:9x9" : "builtin:all", size);
    const auto wrong = values_named(is_9x9 ? "builtin:all" : "builtin:9x9", size);
    EXPECT_NE(right.second, wrong.second);
    EXPECT_EQ(values_named("builtin", size), right);
    EXPECT_EQ(values_of(backend::Model::load(*cpu, net::load_named_net("builtin", size)), size),
              right);
  }
}

TEST(BuiltInNets, AMixOfBoardsTakesTheOneForAllBoards) {
  const auto games_of = [](const std::vector<go::BoardSize>& boards) {
    return net::load_named_net("builtin", boards).provenance.at("games");
  };
  EXPECT_EQ(games_of({{9, 9}}), net::load_named_net("builtin:9x9").provenance.at("games"));
  EXPECT_EQ(games_of({{9, 9}, {7, 7}}), net::load_named_net("builtin:all").provenance.at("games"));
  EXPECT_NE(games_of({{9, 9}}), games_of({{7, 7}}));
}

TEST(NetIdentities, ComeFromTheContent) {
  const std::string both = net::net_identity("builtin");
  for (const char* name : {"builtin:9x9", "builtin:all"}) {
    const std::string digest = to_hex(sha256(net::built_in_net_file(name)));
    EXPECT_TRUE(net::net_identity(name).starts_with(digest)) << name;
    EXPECT_NE(both.find(digest), std::string::npos) << name;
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
