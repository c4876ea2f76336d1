// What the shapes compute, and states that start from other nets. None of it needs LibTorch.
#include <gmock/gmock.h>

#include <cmath>

#include "backend/measure/accuracy.h"
#include "backend/model.h"
#include "backend/reference/reference_backend.h"
#include "base/error.h"
#include "net/model/architecture.h"
#include "support/games.h"
#include "support/shapes.h"
#include "support/shared_data.h"
#include "train/checkpoint/warm_start.h"
#include "train/learner/parameters.h"
#include "train/recipe/net_options.h"
#include "train/recipe/request.h"

namespace kiai::test {
namespace {

using namespace train;

constexpr go::BoardSize kMethodsBoard{4, 4};

// No layer is zero and no norm is idle, as after training.
net::TensorMap scrambled_state(const net::NetShape& shape) {
  net::TensorMap state = initial_state(shape, 1, kMethodsBoard);
  Random random(2);
  for (auto& [name, tensor] : state) {
    for (float& value : tensor.values) value += 0.05F * random.normal();
  }
  return state;
}

go::Position played_position(float komi = 7) {
  Random random(3);
  go::Position position(kMethodsBoard, {.komi = komi});
  for (const auto& turn : random_game(kMethodsBoard, 8, random).turns) position.play(turn.move);
  return position;
}

std::vector<float> outputs_of(const net::NetShape& shape, const net::TensorMap& state,
                              const go::Position& position = played_position()) {
  const auto backend = backend::make_reference_backend();
  return backend::evaluate_positions(*backend,
                                     backend->load(export_graph(shape, state, kMethodsBoard)),
                                     {&position, 1}, *net::codec_of(shape, kMethodsBoard))
      .front();
}

auto is_near(const std::vector<float>& expected, float tolerance = 1e-5F) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

double root_mean_square(const std::vector<float>& values) {
  double sum = 0;
  for (const float value : values) sum += value * value;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

TEST(Fixup, ScalesTheFirstConvolutionByTheDepthAndZeroesTheSecond) {
  const net::TensorMap state =
      initial_state({.blocks = 4, .channels = 32, .norm = net::NetShape::Norm::kFixup}, 1);
  EXPECT_NEAR(root_mean_square(state.at("current/block2.first.weight").values),
              std::sqrt(2.0 / (9 * 32) / 4), 1e-3);
  EXPECT_THAT(state.at("current/block2.second.weight").values, testing::Each(0));
  EXPECT_TRUE(state.contains("current/block2.first.gain"));
  EXPECT_THAT(state, testing::Each(testing::Key(testing::Not(testing::EndsWith(".mean")))));
}

// A constant gate g and shift s must equal a plain block with its last norm's numbers changed.
TEST(SqueezeExcitation, ScalesAndShiftsTheBranch) {
  const net::NetShape excited{
      .blocks = 1, .channels = 8, .block_kinds = kinds_named({"residual-se"})};
  net::TensorMap state = scrambled_state(excited);
  const auto part = [](net::TensorMap& from, const std::string& name) -> std::vector<float>& {
    return from.at("average/block1.second." + name).values;
  };
  std::ranges::fill(part(state, "gate.weight"), 0.0F);
  std::ranges::fill(part(state, "shift.weight"), 0.0F);
  part(state, "gate.bias") = {-30, -std::log(3.0F), 0, 0, 0, 0, std::log(3.0F), 30};
  const std::vector<float> gates{0, 0.25, 0.5, 0.5, 0.5, 0.5, 0.75, 1};

  net::TensorMap plain = state;
  for (int i = 0; i < 8; ++i) {
    part(plain, "gain")[i] *= gates[i];
    part(plain, "bias")[i] = part(plain, "bias")[i] * gates[i] + part(state, "shift.bias")[i];
  }
  EXPECT_THAT(outputs_of(excited, state), is_near(outputs_of({1, 8}, plain), /*for fp16*/ 1e-3F));
}

TEST(NestedBottleneck, HasFourHalfWideConvolutionsBetweenTwoProjections) {
  std::vector<std::vector<std::int64_t>> tower;
  for (const Parameter& parameter :
       list_parameters({.blocks = 1, .channels = 16, .block_kinds = kinds_named({"nested"})})) {
    if (parameter.group == Parameter::kTower) tower.push_back(parameter.shape);
  }
  const std::vector<std::int64_t> inner{8, 3, 3, 8};
  EXPECT_EQ(tower, (decltype(tower){{8, 1, 1, 16}, inner, inner, inner, inner, {16, 1, 1, 8}}));
}

TEST(GlobalPooling, AloneLetsThePolicySeeBeyondItsConvolutions) {
  const auto corner_logit = [](bool pools, go::Point far_stone) {
    const net::NetShape shape{.blocks = 1, .channels = 8, .global_pooling = pools};
    go::Position position({9, 9}, {});
    position.play(far_stone);
    return outputs_of(shape, scrambled_state(shape), position).front();
  };
  EXPECT_EQ(corner_logit(false, 80), corner_logit(false, 60));
  EXPECT_NE(corner_logit(true, 80), corner_logit(true, 60));
}

TEST(SaiValue, IsASigmoidOfTheKomi) {
  const net::NetShape shape{.blocks = 1, .channels = 8, .sai_value = true};
  net::TensorMap state = scrambled_state(shape);
  std::ranges::fill(state.at("average/head.vector.weight").values, 0.0F);
  std::vector<float>& bias = state.at("average/head.vector.bias").values;
  bias[net::sai::kLead] = bias[net::native::kScore] = 5 / net::native::kScoreScale;
  bias[net::sai::kLogSharpness] = 0.5F;

  const float first_logit = outputs_of(shape, state).front();
  for (const float komi : {-3.0F, 5.0F, 7.5F}) {
    const go::Position position = played_position(komi);
    ASSERT_EQ(position.to_move(), go::Color::kBlack);
    const std::vector<float> row = outputs_of(shape, state, position);
    const net::Prediction prediction =
        net::native::codec()->prediction(row, net::Framing::of(position, 0));
    EXPECT_NEAR(prediction.win / (prediction.win + prediction.loss),
                1 / (1 + std::exp(-std::exp(0.5) / 8 * (5 - komi))), 1e-3);
    EXPECT_NEAR(prediction.score, 5 - komi, 1e-4);
    EXPECT_EQ(row.front(), first_logit) << "the tower saw the komi";
  }
}

TEST(GoFeatures, WithoutThemOnlyStonesHaveWeights) {
  const net::NetShape shape{.blocks = 1, .channels = 8, .go_features = false};
  const net::Graph graph = export_graph(shape, scrambled_state(shape));
  const std::vector<float>& stem = std::get<net::Conv>(graph.ops()[1]).weights;
  ASSERT_EQ(stem.size(), 8 * 9 * net::native::kPlanes);
  for (std::size_t i = 0; i < stem.size(); ++i) {
    EXPECT_EQ(stem[i] != 0, i % net::native::kPlanes <= net::native::kEnemyStone) << i;
  }
}

TEST(NetOptions, LeelaZerosLayersCannotChange) {
  EXPECT_NO_THROW(
      check_net_shape({1, 8, net::NetShape::Family::kLeelaZero, net::NetShape::Norm::kFixup}));
  EXPECT_THROW(check_net_shape({.family = net::NetShape::Family::kLeelaZero, .sai_value = true}),
               UsageError);
}

net::NetShape shape_from(const std::vector<std::pair<const char*, const char*>>& settings) {
  RecipeRequest request;
  for (const auto& [name, value] : settings) request.set(name, value);
  return request.recipe().shape;
}

TEST(NetOptions, ShorthandsChangeTheBlockKindsInAnyOrder) {
  const std::pair listed{"block-kinds", "Residual, nested"};
  const std::pair excited{"squeeze-excitation", "true"};
  EXPECT_TRUE(shape_from({listed}).block_kinds == kinds_named({"residual", "nested"}));
  for (const net::NetShape& shape :
       {shape_from({listed, excited}), shape_from({excited, listed})}) {
    EXPECT_EQ(settings_of(shape).at("block-kinds"), "residual-se,nested-se");
  }
  EXPECT_TRUE(shape_from({excited, {"nested-bottlenecks", "true"}}).block_kinds ==
              kinds_named({"nested-se"}));
  EXPECT_TRUE(shape_from({excited, {"squeeze-excitation", "false"}}).block_kinds ==
              kinds_named({"residual"}));
}

TEST(NetOptions, RefuseUnknownKindsAndMoreKindsThanBlocks) {
  for (const char* list : {"", ",", "residual,,nested", "residul"}) {
    EXPECT_THROW(shape_from({{"block-kinds", list}}), UsageError) << list;
  }
  EXPECT_THAT(
      [] {
        check_net_shape(
            shape_from({{"blocks", "1"}, {"channels", "8"}, {"block-kinds", "nested,residual"}}));
      },
      testing::ThrowsMessage<UsageError>(testing::HasSubstr("raise blocks")));
}

// The first release wrote the sample.
TEST(FirstWeights, AreThoseThatTheSeedAlwaysGave) {
  EXPECT_TRUE(export_graph({3, 8}, initial_state({3, 8}, 1)) ==
              net::read_net(KIAI_SOURCE_DIR "/tests/samples/net-v2-seed-1.safetensors").graph);
}

TEST(WarmStart, EveryLayerComesBackFromItsOp) {
  const net::NetShape shape = every_layer_shape();
  const net::Net net{export_graph(shape, scrambled_state(shape))};
  const net::TensorMap state =
      state_from_net(net::recognize_architecture(net, shape), shape, 1, kMethodsBoard);
  EXPECT_TRUE(export_graph(shape, state) == net.graph);
}

TEST(WarmStart, GrowsOnlyWhereTheNetStaysTheSame) {
  const net::NetShape shape = every_layer_shape();
  const net::TensorMap state = scrambled_state(shape);
  const net::NetShape deeper = every_layer_shape(2);
  EXPECT_THAT(outputs_of(deeper, grow_state(state, shape, deeper, 1, kMethodsBoard)),
              is_near(outputs_of(shape, state)));

  net::NetShape ending_in_relu = deeper;
  ending_in_relu.block_kinds.push_back(net::all_block_kinds().front());
  EXPECT_THAT([&] { grow_state(state, shape, ending_in_relu, 1, kMethodsBoard); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("would not compute the same")));
}

TEST(WarmStart, ANetBecomesAStateThatExportsTheSameNet) {
  for (auto [name, shape] : every_architecture()) {
    const net::Net net = net_of_shape(shape, kMethodsBoard);
    for (const auto norm : {net::NetShape::Norm::kBatch, net::NetShape::Norm::kFixup}) {
      shape.norm = norm;
      const net::TensorMap state =
          state_from_net(net::recognize_architecture(net), shape, 1, kMethodsBoard);
      EXPECT_NO_THROW(validate_state(shape, state, kMethodsBoard)) << name;
      EXPECT_TRUE(export_graph(shape, state, kMethodsBoard) == net.graph) << name;
    }
  }
}

TEST(WarmStart, AnOfficialLeelaZeroNetBecomesAStateForItsBoardOnly) {
  KIAI_SKIP_WITHOUT_SHARED("nets/lz-5x64-c83e1b6e.txt.gz");
  const net::Net net = net::read_net(shared_path("nets/lz-5x64-c83e1b6e.txt.gz"));
  const net::RecognizedNet found = net::recognize_architecture(net);
  ASSERT_TRUE(found.shape == (net::NetShape{5, 64, net::NetShape::Family::kLeelaZero}));
  const net::TensorMap state = state_from_net(found, found.shape, 1, net::kFullBoard);
  EXPECT_NO_THROW(validate_state(found.shape, state));
  EXPECT_TRUE(export_graph(found.shape, state) == net.graph);
  EXPECT_THAT([&] { state_from_net(found, found.shape, 1, {9, 9}); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("size = 19x19")));
}

TEST(WarmStart, GrowingKeepsTheFunction) {
  for (auto [name, shape] : every_architecture()) {
    for (const auto norm : {net::NetShape::Norm::kBatch, net::NetShape::Norm::kFixup}) {
      shape.norm = norm;
      net::NetShape larger = shape;
      larger.blocks += 2;
      if (has_residual_blocks(shape)) larger.channels += 4;
      const net::TensorMap state = scrambled_state(shape);
      const net::TensorMap grown = grow_state(state, shape, larger, 1, kMethodsBoard);
      EXPECT_NO_THROW(validate_state(larger, grown, kMethodsBoard)) << name;
      EXPECT_THAT(outputs_of(larger, grown), is_near(outputs_of(shape, state))) << name;
    }
  }
}

TEST(WarmStart, ABasicNetBecomesAnExtendedOneThatSaysTheSame) {
  const auto backend = backend::make_reference_backend();
  const auto opinion_of = [&](const net::NetShape& shape, const net::TensorMap& state) {
    const net::Net net{
        export_graph(shape, state, kMethodsBoard), {}, net::codec_of(shape, kMethodsBoard)};
    backend::RawOutput said =
        backend::evaluate_raw(backend::Model::load(*backend, net), played_position());
    said.policy.insert(said.policy.end(), said.ownership.begin(), said.ownership.end());
    said.policy.insert(said.policy.end(),
                       {said.prediction.value(), said.prediction.score, said.prediction.lead});
    return said.policy;
  };
  const net::NetShape basic{2, 8};
  const net::NetShape extended{.blocks = 3, .channels = 8, .is_extended = true};
  const net::TensorMap state = scrambled_state(basic);
  const net::TensorMap grown = grow_state(state, basic, extended, 1, kMethodsBoard);
  EXPECT_NO_THROW(validate_state(extended, grown, kMethodsBoard));
  EXPECT_THAT(opinion_of(extended, grown), is_near(opinion_of(basic, state)));
  EXPECT_THROW(grow_state(grown, extended, {3, 8}, 1, kMethodsBoard), UsageError);
}

TEST(WarmStart, GrowingRefusesToShrinkOrToChangeAnythingElse) {
  const auto growing_to = [](const net::NetShape& to) {
    return [to] { grow_state(initial_state({2, 8}, 1), {2, 8}, to, 1, kMethodsBoard); };
  };
  EXPECT_THAT(growing_to({1, 16}),
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("at least 2 blocks")));
  EXPECT_THAT(growing_to({.blocks = 2, .channels = 8, .sai_value = true}),
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("sai-value = false")));
  EXPECT_THAT(
      growing_to({.blocks = 3, .channels = 8, .block_kinds = kinds_named({"residual", "nested"})}),
      testing::ThrowsMessage<UsageError>(testing::HasSubstr("block 2 of the net")));
}

}  // namespace
}  // namespace kiai::test
