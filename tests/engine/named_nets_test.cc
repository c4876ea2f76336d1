#include "engine/named_nets.h"

#include <gtest/gtest.h>

#include "backend/factory.h"
#include "search/go_analysis.h"
#include "support/fake_backend.h"

namespace kiai {
namespace {

TEST(BuiltInNets, AreSmallAndTheOneThatCarriedOnIsStillZero) {
  EXPECT_EQ(load_named_net("builtin:all").provenance.at("zero"), "true");
  std::size_t bytes = 0;
  for (const char* name : {"builtin:9x9", "builtin:all"}) {
    bytes += encode_net(load_named_net(name)).size();
  }
  EXPECT_LT(bytes, 10'000'000U);
}

TEST(BuiltInNets, TheBoardChoosesBetweenThem) {
  const std::unique_ptr<Backend> cpu = make_backend({.kind = BackendKind::kCpu});
  // The net's own value of the empty board, and then a short search's.
  const auto values_of = [](const Model& model, BoardSize size) {
    const Position empty(size, {});
    AnalysisPool pool(model, {.threads = 1});
    Analysis analysis(pool);
    analysis.start(empty, {}, {.visits = 2});
    analysis.wait();
    return std::pair(evaluate_raw(model, empty).prediction.value(),
                     analysis.report().root.win_rate);
  };
  const auto named = [&](const char* name) {
    return load_for_any_board(*cpu, load_named_net(name), name);
  };
  for (const BoardSize size : {BoardSize{9, 9}, {9, 7}, {13, 13}}) {
    const bool is_9x9 = size == BoardSize{9, 9};
    const auto right = values_of(named(is_9x9 ? "builtin:9x9" : "builtin:all"), size);
    const auto wrong = values_of(named(is_9x9 ? "builtin:all" : "builtin:9x9"), size);
    EXPECT_NE(right.second, wrong.second);
    EXPECT_EQ(values_of(named("builtin"), size), right);
    EXPECT_EQ(values_of(Model::load(*cpu, load_named_net("builtin", size)), size), right);
  }
}

TEST(PoolLayouts, ADriverThatWantsFewThreadsGetsFewAndLargeBatches) {
  test::FakeBackend backend;
  backend.facts = {.is_gpu = true, .search_threads = 1};
  const AnalysisPool pool(Model::load(backend, load_named_net("random:1x8")), {});
  EXPECT_EQ(pool.layout().threads, 1);
  EXPECT_EQ(pool.layout().batch, 256);
}

}  // namespace
}  // namespace kiai
