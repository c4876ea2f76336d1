// The readers and the reference back end together, against evaluating a file directly.
#include "support/foreign_nets.h"

#include <gmock/gmock.h>

#include "backend/direct_nets.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "backend/reference/reference_backend.h"
#include "net/formats/net_file.h"

namespace kiai::test {
namespace {

using namespace backend;

// Also after a conversion to kiai's format, which must change nothing.
void expect_lowered_to(const std::string& file, go::BoardSize size, const auto& evaluate_directly) {
  const std::unique_ptr<Backend> reference = make_reference_backend();
  const net::Net net = net::decode_net(file);
  EXPECT_TRUE(net.codec->fits(net.graph));
  const std::vector<RawInput> inputs = random_inputs(net.graph, size, 1);
  const OutputRows rows = run(*reference, net.graph, size, inputs);
  EXPECT_THAT(rows[0], testing::Pointwise(testing::FloatNear(5e-5F), evaluate_directly(inputs[0])));

  const net::Net converted = net::decode_net(net::encode_net(net));
  EXPECT_EQ(run(*reference, converted.graph, size, inputs), rows);
  EXPECT_EQ(converted.codec->name(), net.codec->name());
  EXPECT_EQ(converted.provenance, net.provenance);
}

TEST(ForeignNets, LeelaZerosMatchADirectEvaluation) {
  for (const LeelaSpec& spec : {LeelaSpec{.side = 5, .blocks = 2, .value_width = 16},
                                {.format = 2, .side = 4, .channels = 2},
                                {.side = 2, .blocks = 0, .channels = 1, .value_width = 4}}) {
    SCOPED_TRACE(spec.side);
    const std::string file = leela_net_file(spec);
    expect_lowered_to(file, {spec.side, spec.side}, [&](const RawInput& input) {
      return direct::Leela(file, spec.side).evaluate(input);
    });
  }
}

TEST(ForeignNets, KataGosMatchADirectEvaluation) {
  std::vector<KataGoSpec> specs{
      {.version = 15, .has_metadata = true},
      {.version = 17, .blocks = "afrflf", .tip = KataGoSpec::Tip::kPointRms},
      {.version = 17,
       .blocks = "(lf(g))o",
       .tip = KataGoSpec::Tip::kBoardRms,
       .policy_channels = 4},
  };
  for (int version = 8; version <= 17; ++version) specs.push_back({.version = version});
  constexpr go::BoardSize kSize{4, 3};
  for (KataGoSpec spec : specs) {
    SCOPED_TRACE(std::to_string(spec.version) + " " + spec.blocks);
    const std::string binary = katago_net_file(spec);
    spec.binary = false;
    const std::string text = katago_net_file(spec);
    expect_lowered_to(binary, kSize, [&](const RawInput& input) {
      return direct::KataGo(text, kSize).evaluate(input);
    });
    EXPECT_TRUE(net::encode_net(net::decode_net(text)) == net::encode_net(net::decode_net(binary)));
  }
}

// The samples stand for the files that users hold, and have every op between them: never
// regenerate them.
TEST(ForeignNets, TheVersion2SamplesGiveTheOutputsThatTheyAlwaysGave) {
  const auto ends_of_row = [](const char* name, go::BoardSize size) {
    const net::Net net = net::read_net(Path(KIAI_SOURCE_DIR) / "tests/samples" / name);
    const std::vector<float> row =
        run(*make_reference_backend(), net.graph, size, random_inputs(net.graph, size, 1))[0];
    return std::vector<float>{row.front(), row.back()};
  };
  const auto is_near = [](const std::vector<float>& values) {
    return testing::Pointwise(testing::FloatNear(1e-5F), values);
  };
  EXPECT_THAT(ends_of_row("net-v2-leela.safetensors", {2, 2}), is_near({0.10872F, 0.384726F}));
  EXPECT_THAT(ends_of_row("net-v2-katago.safetensors", {4, 3}), is_near({0.430512F, 0.435451F}));
}

TEST(ForeignNets, CudaRefusesOnlyAttentionHeadsThatAreTooWide) {
  const auto require_cuda_support = entry_of(BackendKind::kCuda).require_support;
  EXPECT_NO_THROW(require_cuda_support(net::decode_net(leela_net_file({.side = 3})).graph));
  EXPECT_NO_THROW(require_cuda_support(
      net::decode_net(katago_net_file({.version = 17, .blocks = "af"})).graph));
  RandomGraph g;
  const net::Graph wide = g.with_outputs(
      {g.conv(2, {.input = g.attention({net::kPlanesTensor, 1, 1, 130, 8}, false)})});
  EXPECT_THAT([&] { require_cuda_support(wide); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("heads wider than 128")));
}

}  // namespace
}  // namespace kiai::test
