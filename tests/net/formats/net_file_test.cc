#include "net/formats/net_file.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/random.h"
#include "net/inputs/native_codec.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

using namespace net;

using testing::HasSubstr;

constexpr FileFormat kNewestFormat{"kiai-net", 3};

// The smallest net that has every kind of op.
Net tiny_net(Activation activation = Activation::kSilu) {
  Graph graph(native::kPlanes, native::kGlobals);
  const TensorId stem = graph.add(Conv{.input = kPlanesTensor,
                                       .weights = std::vector<float>(2 * native::kPlanes, 0.25F),
                                       .bias = {0.1F, -3},
                                       .activation = Activation::kMish});
  const TensorId scaled = graph.add(Affine{stem, {2, 3}, {4, 5}, activation});
  const TensorId pooled = graph.add(Pool{scaled, Pool::Third::kQuadraticMean});
  graph.add_output(stem);
  graph.add_output(graph.add(
      Conv{.input = pooled, .weights = std::vector<float>(30, 0.3F), .bias = {1, 2, 3, 4, 5}}));
  return {graph, {{"games", "12"}}};
}

// Empty if the file loads.
std::string refusal_of(std::string_view bytes) {
  try {
    decode_net(bytes);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

void expect_same_convolutions(const Graph& actual, const Graph& expected, float tolerance) {
  ASSERT_EQ(actual.ops().size(), expected.ops().size());
  EXPECT_EQ(actual.outputs(), expected.outputs());
  for (std::size_t i = 0; i < expected.ops().size(); ++i) {
    EXPECT_EQ(operands_of(actual.ops()[i]), operands_of(expected.ops()[i]));
    const auto* wanted = std::get_if<Conv>(&expected.ops()[i]);
    if (wanted == nullptr) continue;
    const auto& conv = std::get<Conv>(actual.ops()[i]);
    EXPECT_EQ(conv.activation, wanted->activation);
    EXPECT_THAT(conv.weights, testing::Pointwise(testing::FloatNear(tolerance), wanted->weights));
    EXPECT_THAT(conv.bias, testing::Pointwise(testing::FloatNear(tolerance), wanted->bias));
  }
}

TEST(NetFile, KeepsAWholeArchitectureExactly) {
  const Graph graph = random_net({3, 8}, 1);
  expect_same_convolutions(decode_net(encode_net({graph, {}})).graph, graph, 0);
}

TEST(NetFile, KeepsEveryKindOfOpAndTheProvenance) {
  const Net net = decode_net(encode_net(tiny_net()));
  expect_same_convolutions(net.graph, tiny_net().graph, 0);
  const auto& affine = std::get<Affine>(net.graph.ops()[1]);
  EXPECT_EQ(affine.scale, (std::vector<float>{2, 3}));
  EXPECT_EQ(affine.bias, (std::vector<float>{4, 5}));
  EXPECT_EQ(affine.activation, Activation::kSilu);
  EXPECT_EQ(std::get<Pool>(net.graph.ops()[2]).third, Pool::Third::kQuadraticMean);
  EXPECT_EQ(net.provenance, tiny_net().provenance);
}

TEST(NetFile, RefusesEveryTruncation) {
  const std::string bytes = encode_net(tiny_net());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_NE(refusal_of(bytes.substr(0, size)), "") << size;
  }
}

TEST(NetFile, ADamagedByteNeverGivesAnotherNet) {
  const std::string bytes = encode_net(tiny_net());
  Random random(1);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    // The lowest bit turns digits into other digits, which still parse.
    for (const int flip : {1, 1 + random.below(255)}) {
      std::string damaged = bytes;
      damaged[at] ^= static_cast<char>(flip);
      ASSERT_TRUE(!refusal_of(damaged).empty() || encode_net(decode_net(damaged)) == bytes) << at;
    }
  }
}

TEST(NetFile, RefusesNewerVersionsAndOtherFormats) {
  const TensorFile file = decode_safetensors(encode_net(tiny_net()), kNewestFormat);
  EXPECT_THAT(refusal_of(encode_safetensors(file, {"kiai-net", 4})), HasSubstr("upgrade kiai"));
  EXPECT_THAT(refusal_of(encode_safetensors(file, {"kiai-checkpoint", 1})),
              HasSubstr("it is a kiai-checkpoint, not a kiai-net"));
}

TEST(Safetensors, KeepsBytesBesideNumbersUnderItsChecksum) {
  const TensorFile file{{}, {{"b", {{1}, {0.1F}}}}, {{"a", std::string("\0\xff!", 3)}, {"c", ""}}};
  std::string bytes = encode_safetensors(file, {"mine", 1});
  const TensorFile again = decode_safetensors(bytes, {"mine", 1});
  EXPECT_EQ(again.blobs, file.blobs);
  EXPECT_TRUE(again.tensors == file.tensors);
  EXPECT_TRUE(has_format(bytes, "mine"));
  EXPECT_FALSE(has_format(bytes, "yours"));
  bytes.back() ^= 1;
  EXPECT_THROW(decode_safetensors(bytes, {"mine", 1}), Error);
}

TEST(NetFile, OnlyASigmoidNeedsVersion3) {
  constexpr FileFormat kOlder{"kiai-net", 2};
  EXPECT_NO_THROW(decode_safetensors(encode_net(tiny_net()), kOlder));
  const Net net = tiny_net(Activation::kSigmoid);
  EXPECT_TRUE(decode_net(encode_net(net)).graph == net.graph);
  EXPECT_THAT([&] { decode_safetensors(encode_net(net), kOlder); },
              testing::ThrowsMessage<Error>(HasSubstr("upgrade kiai")));
}

TEST(NetFile, RefusesANetWithOtherOutputs) {
  EXPECT_THAT(refusal_of(encode_net({Graph(native::kPlanes, native::kGlobals), {}})),
              HasSubstr("its outputs"));
}

TEST(NetFile, AFailureNamesThePathAndTheCause) {
  const ScratchDirectory dir;
  const Path path = dir.path() / "net.safetensors";
  write_file_atomically(path, "<html>Not found</html>");
  EXPECT_THAT([&] { read_net(path); },
              testing::ThrowsMessage<Error>(HasSubstr(path.string() + ": it is a web page")));
}

TEST(NetFile, APathThatHoldsNoNetGetsItsOwnFix) {
  const ScratchDirectory dir;
  const Path path = dir.path() / "net";
  const auto fails_with = [](const char* text) {
    return testing::ThrowsMessage<Error>(HasSubstr(text));
  };
  EXPECT_THAT([&] { read_net(path); }, fails_with("Check the path"));
  EXPECT_THAT([&] { read_net(dir.path()); }, fails_with("it is a directory"));
  write_file_atomically(path, "");
  std::filesystem::resize_file(path, kMaxNetBytes + 1);
  EXPECT_THAT([&] { read_net(path); }, fails_with("larger than the limit"));
}

TEST(NetFile, ReadsTheVersion3Sample) {
  const Net net = read_net(Path(KIAI_SOURCE_DIR) / "tests/samples/net-v3.safetensors");
  EXPECT_EQ(std::get<Conv>(net.graph.ops()[6]).activation, Activation::kSigmoid);
}

// The sample stands for the files that users hold: never regenerate it.
TEST(NetFile, ReadsTheVersion1Sample) {
  const Net net = read_net(Path(KIAI_SOURCE_DIR) / "tests/samples/net-v1.safetensors");
  EXPECT_EQ(net.graph.ops().size(), 11U);
  EXPECT_EQ(net.graph.parameter_count(), 7847);
  const auto& stem = std::get<Conv>(net.graph.ops()[1]);
  EXPECT_EQ(stem.kernel, 3);
  EXPECT_EQ(stem.board_bias, Graph::result_of(0));
  EXPECT_EQ(stem.weights.front(), -0.176147461F);
  EXPECT_EQ(stem.weights.back(), 0.103149414F);
  EXPECT_EQ(std::get<Conv>(net.graph.ops().back()).bias.back(), 0.245854408F);
}

}  // namespace
}  // namespace kiai::test
