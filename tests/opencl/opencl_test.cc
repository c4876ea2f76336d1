// What the OpenCL back end has beyond the cases of backend/agreement_test.cc. CI runs it on PoCL.
#include <gmock/gmock.h>

#include "backend/opencl/opencl_backend.h"
#include "backend/opencl/tiles.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "base/io/scratch_directory.h"
#include "base/os/system.h"
#include "net/formats/net_file.h"
#include "net/model/lowering.h"
#include "support/foreign_nets.h"
#include "support/shapes.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

class OpenCl : public testing::Test {
 protected:
  void SetUp() override {
    try {
      backend::opencl_devices();
    } catch (const backend::NoDevice& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static std::unique_ptr<backend::Backend> open(backend::Precision precision,
                                                const std::string& tile = "") {
    return backend::make_opencl_backend({.precision = precision, .tile = tile}, 0);
  }

  void check(backend::Backend& backend, const net::Graph& graph, go::BoardSize size,
             int count = 3) const {
    const std::vector<RawInput> inputs = random_inputs(graph, size, count);
    EXPECT_TRUE(rows_agree(run(backend, graph, size, inputs), run(*reference, graph, size, inputs),
                           backend.info().is_fp16 ? 1e-2 : 1e-4))
        << size.width << "x" << size.height;
  }

  void check_every_family(backend::Precision precision) const {
    const auto backend = open(precision);
    ASSERT_EQ(backend->info().is_fp16, precision == backend::Precision::kFp16);
    for (const auto& [name, shape] : every_architecture()) {
      SCOPED_TRACE(name);
      check(*backend, net::random_net(shape, 1, {4, 4}), {4, 4});
    }
    for (const int format : {1, 2}) {
      const std::string file = leela_net_file({.format = format, .side = 5, .channels = 32});
      check(*backend, net::decode_net(file).graph, {5, 5});
    }
    for (const KataGoSpec& spec :
         {KataGoSpec{.version = 8, .channels = 32},
          {.version = 15, .has_metadata = true},
          {.version = 17, .blocks = "afrflf", .tip = KataGoSpec::Tip::kPointRms},
          {.version = 17, .blocks = "(lf(g))o", .tip = KataGoSpec::Tip::kBoardRms}}) {
      SCOPED_TRACE(spec.blocks);
      const net::Graph graph = net::decode_net(katago_net_file(spec)).graph;
      for (const go::BoardSize size : {go::BoardSize{2, 2}, {11, 7}}) check(*backend, graph, size);
    }
    check(*backend, graph_of_ops_on_the_planes(), {9, 7});
    check(*backend, transformer_graph(), {4, 3});
  }

  std::unique_ptr<backend::Backend> reference =
      backend::make_backend({.kind = backend::BackendKind::kReference});
};

net::Graph winograd_graph(int channels) {
  RandomGraph g;
  const net::TensorId stem = g.conv(channels, {.input = net::kPlanesTensor, .kernel = 5});
  const net::TensorId bias = g.conv(channels, {.input = net::kGlobalsTensor});
  const net::TensorId sum =
      g.conv(channels, {.input = stem, .kernel = 3, .board_bias = bias, .skip = stem});
  return g.with_outputs({g.conv(2, {.input = sum})});
}

TEST_F(OpenCl, EveryFamilyMatchesTheReferenceInFp32) {
  check_every_family(backend::Precision::kFp32);
}

TEST_F(OpenCl, EveryFamilyMatchesTheReferenceInFp16) {
  check_every_family(backend::Precision::kFp16);
}

TEST_F(OpenCl, TilesCoverEveryBoard) {
  const auto backend = open(backend::Precision::kFp32);
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    check(*backend, winograd_graph(25), {side, go::kMinSide + go::kMaxSide - side}, 2);
  }
}

TEST_F(OpenCl, EveryTileOfTheProductIsRight) {
  for (const backend::opencl::Tile& tile : backend::opencl::kTiles) {
    SCOPED_TRACE(tile.name());
    const auto backend =
        open(tile.is_mma ? backend::Precision::kFp16 : backend::Precision::kFp32, tile.name());
    check(*backend, winograd_graph(136), {7, 5}, 5);
    for (const int channels : {21, 75})
      check(*backend, graph_of_norms_and_gates(channels), {7, 5}, 5);
  }
}

TEST_F(OpenCl, AttentionForTensorCoresIsRight) {
  RandomGraph g;
  const net::TensorId grouped = g.attention({g.stem(), 4, 2, 32, 32}, true);
  const net::TensorId uneven = g.attention({grouped, 1, 1, 16, 64}, false);
  const net::Graph graph =
      g.with_outputs({g.conv(8, {.input = grouped}), g.conv(8, {.input = uneven})});
  const auto backend = open(backend::Precision::kFp16, "mma_32x64_2x8");
  // Less than a block of keys, exactly one turn of them, and more than one group of queries.
  for (const go::BoardSize size : {go::BoardSize{3, 2}, {8, 8}, {13, 11}})
    check(*backend, graph, size, 2);
}

TEST_F(OpenCl, TheWidestHeadsFit) {
  RandomGraph g;
  const net::TensorId mixed = g.attention({net::kPlanesTensor, 1, 1, 256, 256}, true);
  check(*open(backend::Precision::kFp32), g.with_outputs({g.conv(2, {.input = mixed})}), {4, 3}, 1);
}

TEST_F(OpenCl, ABatchTooLargeForMemoryRunsInRounds) {
  constexpr go::BoardSize kSize{5, 5};
  const auto backend = open(backend::Precision::kFp32);
  const net::Graph graph = winograd_graph(32);
  const std::vector<RawInput> inputs = random_inputs(graph, kSize, 7);
  const auto batch = backend->make_batch({kSize, graph.io_shape(), 7, /*concurrency=*/1 << 24});
  EXPECT_TRUE(rows_agree(run(*batch, backend->load(graph), inputs),
                         run(*reference, graph, kSize, inputs), 1e-4));
}

TEST_F(OpenCl, WhatOverflowsFp16IsRedoneOnTheDeviceInFp32) {
  net::Graph graph(1, 0);
  const net::TensorId huge =
      graph.add(net::Conv{.input = net::kPlanesTensor, .weights = {1}, .bias = {1e5}});
  graph.add_output(graph.add(net::Conv{
      .input = huge, .weights = {1e-3}, .bias = {0}, .activation = net::Activation::kRelu}));
  testing::internal::CaptureStderr();
  check(*backend::make_backend(
            {.kind = backend::BackendKind::kOpenCl, .precision = backend::Precision::kFp16}),
        graph, {3, 3});
  const std::string notice = testing::internal::GetCapturedStderr();
  EXPECT_THAT(notice, HasSubstr("in fp32 on the same device"));
  EXPECT_THAT(notice, testing::Not(HasSubstr("on the CPU")));
}

TEST_F(OpenCl, AutoLeavesAProcessorToTheCpuBackEnd) {
  if (backend::opencl_devices().front().is_gpu) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_NE(backend::make_backend({})->info().name, "opencl");
}

TEST_F(OpenCl, WrongNamesAndNumbersAreExplained) {
  EXPECT_THAT([] { open(backend::Precision::kFp32, "1x1"); },
              testing::ThrowsMessage<UsageError>(HasSubstr("it has 32x32_4x4, ")));
  EXPECT_THAT([] { open(backend::Precision::kFp32, "mma_32x64_2x8"); },
              testing::ThrowsMessage<UsageError>(HasSubstr("needs --precision fp16")));
  EXPECT_THAT(
      [] { backend::make_opencl_backend({}, 63); },
      testing::ThrowsMessage<backend::NoDevice>(HasSubstr("no device 63; `kiai doctor` lists")));
}

TEST_F(OpenCl, TuningIsRememberedAndADamagedFileIgnored) {
  const backend::opencl::Device own = backend::opencl::open_device(0, backend::Precision::kFp32);
  const ScratchDirectory cache;
  set_environment("XDG_CACHE_HOME", cache.path().string());
  const std::string usual = backend::opencl::tiles_for(own).small.name();
  const Path file = backend::opencl::remember_tiles(
      own, {backend::opencl::kTiles[2], backend::opencl::kTiles[3]});
  EXPECT_EQ(backend::opencl::tiles_for(own).large.name(), backend::opencl::kTiles[3].name());

  write_file_atomically(file, read_file(KIAI_SOURCE_DIR "/tests/samples/opencl-v1.toml", 100));
  EXPECT_EQ(backend::opencl::tiles_for(own).small.name(), "16x32_2x4");

  for (const char* damaged : {"", "version = 2", "\xff\xfe[", "version = 1\nsmall = 'x'",
                              "version = 1\nsmall = '32x32_4x4'\nlarge = 'mma_64x64_4x8'"}) {
    write_file_atomically(file, damaged);
    testing::internal::CaptureStderr();
    EXPECT_EQ(backend::opencl::tiles_for(own).small.name(), usual);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("`kiai tune` writes anew"));
  }
}

}  // namespace
}  // namespace kiai::test
