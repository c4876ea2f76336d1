#include <gmock/gmock.h>

#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "backend/reference/reference_backend.h"
#include "net/formats/onnx/writer.h"
#include "support/foreign_nets.h"
#include "support/program.h"
#include "support/sai_nets.h"

namespace kiai::test {
namespace {

class Onnx : public testing::Test {
 protected:
  static constexpr int kBatch = 3;

  void SetUp() override {
    if (!std::filesystem::exists(KIAI_SOURCE_DIR "/tests/clients/node_modules")) {
      GTEST_SKIP() << "ONNX Runtime is missing; ./test.sh installs it";
    }
  }

  void add(const Path& model, const net::Graph& graph, go::BoardSize size) {
    const int channels = graph.shape(net::kPlanesTensor).channels;
    const std::vector<RawInput> rows = random_inputs(graph, size, kBatch);
    std::vector<int> planes;
    std::vector<float> globals;
    for (const RawInput& row : rows) {
      for (int plane = 0; plane < channels; ++plane) {
        for (const std::uint32_t word : row.points) planes.push_back(word >> plane & 1);
      }
      globals.insert(globals.end(), row.globals.begin(), row.globals.end());
    }
    nlohmann::json inputs;
    inputs["planes"] = {{"dims", {kBatch, channels, size.height, size.width}}, {"data", planes}};
    if (!globals.empty()) {
      inputs["globals"] = {{"dims", {kBatch, graph.io_shape().globals}}, {"data", globals}};
    }
    jobs.push_back({{"model", model.string()}, {"inputs", inputs}});
    expected.push_back(run(*backend::make_reference_backend(), graph, size, rows));
  }

  void expect_runtime_to_agree() const {
    const nlohmann::json results =
        Process({"node", KIAI_SOURCE_DIR "/tests/clients/run_onnx.js"}, jobs.dump()).wait().json();
    ASSERT_EQ(results.size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      std::vector<float> wanted;
      for (const auto& row : expected[i]) wanted.insert(wanted.end(), row.begin(), row.end());
      EXPECT_THAT(results[i].get<std::vector<float>>(),
                  testing::Pointwise(testing::FloatNear(1e-4), wanted))
          << jobs[i]["model"];
    }
  }

  Path next_file() { return scratch.path() / std::to_string(files++); }

  ScratchDirectory scratch;
  int files = 0;
  nlohmann::json jobs = nlohmann::json::array();
  std::vector<backend::OutputRows> expected;
};

TEST_F(Onnx, EveryOpAgreesWithTheReference) {
  const go::BoardSize size{7, 4};
  for (const net::Graph& graph : {katago_style_graph(), leela_style_heads(size),
                                  transformer_graph(), graph_of_ops_on_the_planes()}) {
    const Path model = next_file();
    write_file_atomically(model, net::encode_onnx_net({graph}, size));
    add(model, graph, size);
  }
  expect_runtime_to_agree();
}

TEST_F(Onnx, TheCommandExportsEachFamily) {
  for (const std::string& bytes : {content_of(KIAI_SOURCE_DIR "/nets/9x9.safetensors"),
                                   leela_net_file(), sai_net_file({49, 17}), katago_net_file()}) {
    const Path net = next_file();
    const Path model = next_file().replace_extension(".onnx");
    write_file_atomically(net, bytes);
    const net::Graph graph = net::decode_net(bytes).graph;
    const Words size = graph.only_size() ? Words{} : Words{"--size", "5"};
    const Exit exit = run(Words{"net", "convert", net, model} + size);
    ASSERT_EQ(exit.status, 0) << exit.err;
    add(model, graph, graph.only_size().value_or(go::BoardSize{5, 5}));
  }
  expect_runtime_to_agree();
}

TEST(OnnxExport, RefusesASizeThatCannotBeMet) {
  EXPECT_THAT([] { net::encode_onnx_net({leela_style_heads({4, 4})}, {5, 5}); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("only on 4x4")));
  const ScratchDirectory scratch;
  EXPECT_THAT(run({"net", "convert", "builtin", scratch.path() / "net", "--size", "9"}).err,
              testing::HasSubstr("--format onnx"));
}

}  // namespace
}  // namespace kiai::test
