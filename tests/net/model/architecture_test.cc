#include <gmock/gmock.h>

#include "base/error.h"
#include "net/formats/leela/writer.h"
#include "net/model/recognition.h"
#include "support/foreign_nets.h"
#include "support/shapes.h"

namespace kiai::test {
namespace {

using namespace net;

auto is_refused_for(const std::string& cause) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(cause));
}

TEST(Architecture, EveryShapeFitsItsCodecAndIsRecognized) {
  constexpr go::BoardSize kBoard{5, 5};
  for (const auto& [name, shape] : every_architecture()) {
    const Net net = net_of_shape(shape, kBoard);
    EXPECT_TRUE(net.codec->fits(net.graph)) << name;
    EXPECT_TRUE(recognize_architecture(decode_net(encode_net(net))).shape == shape) << name;
  }
}

Net with_stated_shape(const NetShape& shape) {
  return decode_net(encode_net({random_net(shape, 1), {{kShapeKey, encode_shape(shape)}}}));
}

TEST(Architecture, AFileStatesItsBlocks) {
  const NetShape shape{.blocks = 4,
                       .channels = 8,
                       .block_kinds = kinds_named({"residual", "residual", "nested-se"})};
  const Net net = with_stated_shape(shape);
  EXPECT_THAT(net.provenance.at(kShapeKey),
              testing::HasSubstr(R"("blocks":["residual","residual","nested-se","residual"])"));
  EXPECT_TRUE(recognize_architecture(net).shape == shape);
}

TEST(Architecture, ANetWithAnUnknownBlockLoadsButDoesNotTrain) {
  const Net net = with_stated_shape(every_layer_shape());
  EXPECT_THAT([&] { recognize_architecture(net); }, is_refused_for("of the kind 'test'"));
}

TEST(Architecture, AStatedShapeMustBeTheNets) {
  Net net{random_net({2, 8}, 1)};
  for (const std::string& text : {encode_shape({1, 8}), encode_shape({60, 512}),
                                  encode_shape({2, 0}), encode_shape({0, 8}), std::string("[{")}) {
    net.provenance[kShapeKey] = text;
    EXPECT_THAT([&] { recognize_architecture(net); }, is_refused_for("cannot train")) << text;
  }
}

TEST(Model, RefusesWhatTheTrainerCouldNotRun) {
  Model model(1, 1, kFullBoard);
  model.add(layer::RmsNorm{"a", kPlanesTensor});
  EXPECT_THAT([&] { model.add(layer::Affine{"a", kPlanesTensor}); }, is_refused_for("the name a"));
  EXPECT_THAT([&] { model.add(layer::Conv{"b", kGlobalsTensor, 1}); }, is_refused_for("no norm"));
  EXPECT_THAT([&] { model.add(layer::Pool{}); }, is_refused_for("lacks an operand"));
}

TEST(Architecture, LeelaZerosNeedsASquareBoard) {
  EXPECT_THAT([] { codec_of({.family = NetShape::Family::kLeelaZero}, {5, 4}); },
              is_refused_for("square board"));
}

TEST(Architecture, TheBuiltInNetIsRecognised) {
  const Net net = read_net(Path(KIAI_SOURCE_DIR) / "nets/9x9.safetensors");
  EXPECT_TRUE(recognize_architecture(net).layers.contains("block3.pooled"));
}

TEST(Architecture, OtherNetsAreRefusedWithTheCause) {
  const auto recognizing = [](const std::string& file) {
    return [file] { recognize_architecture(decode_net(file)); };
  };
  EXPECT_THAT(recognizing(katago_net_file()), is_refused_for("KataGo's"));
  EXPECT_THAT(recognizing(leela_net_file({.format = 2, .side = 3})), is_refused_for("Black's"));
  EXPECT_THAT(recognizing(leela_net_file({.side = 3, .value_width = 7})),
              is_refused_for("its layers"));
}

TEST(LeelaWriter, WritesBothFormatsToTheBit) {
  for (const int format : {1, 2}) {
    const Net net = decode_net(leela_net_file({.format = format, .side = 4}));
    const Net again = decode_net(encode_leela_net(net));
    EXPECT_TRUE(again.graph == net.graph);
    EXPECT_EQ(again.codec->name(), net.codec->name());
  }
}

TEST(LeelaWriter, RefusesOtherInputsAndLayers) {
  EXPECT_THAT([] { encode_leela_net({random_net({1, 8}, 1)}); },
              is_refused_for("--architecture leela-zero"));
  const NetShape excited{.blocks = 1,
                         .channels = 8,
                         .family = NetShape::Family::kLeelaZero,
                         .block_kinds = kinds_named({"residual-se"})};
  const Net net{random_net(excited, 1, {3, 3}), {}, codec_of(excited, {3, 3})};
  EXPECT_THAT([&] { encode_leela_net(net); }, is_refused_for("cannot hold"));
}

}  // namespace
}  // namespace kiai::test
