// Each fused operation against its plain form in fp32. Their inputs are exact in bf16, so both
// meet the same ReLUs and maxima.
#include "train/learner/torch/fused_ops.h"

#include "torch/fused_device.h"

namespace kiai::test {
namespace {

struct OpCase {
  const char* name;
  std::int64_t rows;
  std::int64_t channels;
  go::BoardSize canvas;
  bool is_mixed;
  std::int64_t outputs = 0;  // These two are of a convolution.
  std::int64_t side = 0;
};

class FusedOps : public FusedTest<OpCase> {
 protected:
  using Tensors = std::vector<at::Tensor>;

  // A real card has many more blocks than the emulated one, and each must get several tiles.
  static std::int64_t rows() {
    return GetParam().rows * (GetParam().side > 0 && on_gpu() ? 80 : 1);
  }

  static at::Tensor normal(at::IntArrayRef sizes) {
    return at::randn(sizes).to(at::kBFloat16).to(at::kFloat);
  }
  static at::Tensor by_channel() { return normal({GetParam().channels}); }
  static at::Tensor spatial() {
    const OpCase& c = GetParam();
    return normal({rows(), c.canvas.height, c.canvas.width, c.channels}).permute({0, 3, 1, 2});
  }

  // If they are mixed, every second one is 2x3.
  static train::Boards boards_on(at::Device device) {
    const OpCase& c = GetParam();
    const at::Tensor facts = train::Boards::alike(rows(), c.canvas).facts;
    if (!c.is_mixed) return {facts.to(device)};
    facts.slice(0, 1, rows(), 2).copy_(train::Boards::alike(1, {2, 3}).facts);
    const at::Tensor on_board = at::ones({rows(), 1, c.canvas.height, c.canvas.width}, at::kBool);
    on_board.slice(0, 1, rows(), 2).slice(2, 3).zero_();
    on_board.slice(0, 1, rows(), 2).slice(3, 2).zero_();
    return {facts.to(device), on_board.to(device)};
  }

  // Compares what op(inputs, boards, is_fused) returns, and the gradients of the first such tensor.
  template <class Op>
  static void compare(const Tensors& inputs, Op op, double limit = 0.008) {
    const auto results_of = [&](bool is_fused) {
      const at::Device device = is_fused && on_gpu() ? at::kCUDA : at::kCPU;
      Tensors leaves;
      for (const at::Tensor& input : inputs)
        leaves.push_back(input.clone().to(device).requires_grad_());
      Tensors results = op(leaves, boards_on(device), is_fused);
      at::manual_seed(2);
      // Gradients that follow the outputs give weight to a norm's correction.
      const at::Tensor weights = normal(results[0].sizes()).to(device) + results[0].detach();
      results[0].backward(weights);
      for (const at::Tensor& leaf : leaves) results.push_back(leaf.grad());
      return results;
    };
    const Tensors plain = results_of(false);
    const Tensors fused = results_of(true);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const at::Tensor error = (fused[i].cpu() - plain[i]).norm() / plain[i].norm();
      EXPECT_LT(error.item<float>(), limit) << "result " << i;
    }
  }

  static at::Tensor finish(const at::Tensor& x, const train::LayerEnd& end,
                           const train::Boards& boards, bool is_fused) {
    const train::Pass pass{train::Pass::Kind::kTrain};
    return is_fused ? train::fused_layer_end({x}, end, boards, pass.momentum).output
                    : train::plain_layer_end(x.clone(), end, boards, {}, pass);
  }

  FusedOps() { at::manual_seed(1); }
};

TEST_P(FusedOps, BatchNormWithBiasSkipAndRelu) {
  const at::Tensor x = (spatial() * 2 + 1).to(at::kBFloat16).to(at::kFloat);
  compare({x, by_channel(), by_channel(), normal({x.size(0), x.size(1)}), spatial()},
          [](const Tensors& in, const train::Boards& boards, bool is_fused) {
            const train::NormTensors norm{in[1], in[2], at::zeros_like(in[1]),
                                          at::ones_like(in[1])};
            return Tensors{finish(in[0], {norm, in[3], in[4], true}, boards, is_fused), norm.mean,
                           norm.variance};
          });
}

TEST_P(FusedOps, BatchNormAlone) {
  compare({spatial(), by_channel(), by_channel()}, [](const Tensors& in,
                                                      const train::Boards& boards, bool is_fused) {
    const train::NormTensors norm{in[1], in[2], at::zeros_like(in[1]), at::ones_like(in[1])};
    return Tensors{finish(in[0], {.norm = norm}, boards, is_fused)};
  });
}

TEST_P(FusedOps, BiasSkipAndRelu) {
  compare({spatial(), by_channel(), spatial()},
          [](const Tensors& in, const train::Boards& boards, bool is_fused) {
            return Tensors{finish(in[0], {.norm = {.bias = in[1]}, .skip = in[2], .has_relu = true},
                                  boards, is_fused)};
          });
}

// Distinct within each channel, as either of two equal maxima is right; and some are all negative.
TEST_P(FusedOps, Pool) {
  const at::Tensor noise = spatial();
  const at::Tensor ranks = noise.flatten(2).argsort(std::int64_t{2}).reshape(noise.sizes());
  const at::Tensor x = (ranks - GetParam().canvas.area() + 2).to(at::kFloat) / 16;
  compare({x}, [](const Tensors& in, const train::Boards& boards, bool is_fused) {
    return Tensors{is_fused ? train::fused_pool(in[0], boards) : train::plain_pool(in[0], boards)};
  });
}

INSTANTIATE_TEST_SUITE_P(cuda, FusedOps,
                         testing::Values(OpCase{"Usual", 5, 64, {9, 9}, false},
                                         OpCase{"IdleThreads", 6, 96, {13, 11}, true},
                                         OpCase{"ManyRows", 300, 8, {3, 4}, true},
                                         OpCase{"Widest", 4, 512, {5, 4}, false}),
                         [](const auto& info) { return info.param.name; });

class FusedConv : public FusedOps {
 protected:
  // The second norm undoes most of a change in the first one's gain, and rounding weighs on the
  // rest.
  static constexpr double kLimit = 0.015;

  void SetUp() override {
    FusedOps::SetUp();
    if (IsSkipped()) return;
    if (!train::has_fused_conv(weight())) GTEST_SKIP() << "needs a Hopper card";
  }

  static at::Tensor weight() {
    const OpCase& c = GetParam();
    return normal({c.outputs, c.side, c.side, c.channels}) / 16;
  }

  static train::NormTensors fresh_norm(const at::Tensor& gain, const at::Tensor& bias) {
    return {gain, bias, at::zeros_like(gain), at::ones_like(gain)};
  }

  // The first layer's output, and the second's. That one has no ReLU, which rounding could flip.
  static Tensors two_layers(const Tensors& in, const train::LayerEnd& first,
                            const train::NormTensors& norm, const train::Boards& boards,
                            bool is_fused) {
    if (is_fused) {
      const train::EndedLayer ended = train::fused_layer_end({in[0]}, first, boards, 0.1, in[1]);
      return {ended.output, train::fused_layer_end(ended.next, {norm}, boards, 0.1).output};
    }
    const at::Tensor output = finish(in[0], first, boards, /*is_fused=*/false);
    const at::Tensor sums =
        at::conv2d(output, in[1].permute({0, 3, 1, 2}), {}, 1, GetParam().side / 2);
    return {output, finish(sums, {norm}, boards, /*is_fused=*/false)};
  }

  // The sums, the weights, and the gain and bias of each norm.
  static Tensors usual_inputs() {
    const std::int64_t outputs = GetParam().outputs;
    return {spatial(), weight(), by_channel(), by_channel(), normal({outputs}), normal({outputs})};
  }
};

TEST_P(FusedConv, AfterBiasSkipAndReluAndBesideAnotherReader) {
  Tensors inputs = usual_inputs();
  inputs.insert(inputs.end(), {normal({rows(), GetParam().channels}), spatial()});
  compare(
      inputs,
      [](const Tensors& in, const train::Boards& boards, bool is_fused) {
        const train::NormTensors norm = fresh_norm(in[4], in[5]);
        const Tensors outputs =
            two_layers(in, {fresh_norm(in[2], in[3]), in[6], in[7], true}, norm, boards, is_fused);
        return Tensors{at::cat(outputs, 1), norm.mean, norm.variance};
      },
      kLimit);
}

TEST_P(FusedConv, AfterANormAlone) {
  // The second norm removes the first one's bias, so that its gradient is little but rounding.
  Tensors inputs = usual_inputs();
  const at::Tensor bias = inputs[3];
  inputs.erase(inputs.begin() + 3);
  compare(
      inputs,
      [&](const Tensors& in, const train::Boards& boards, bool is_fused) {
        const train::LayerEnd first{fresh_norm(in[2], bias.to(in[2].device()))};
        return Tensors{two_layers(in, first, fresh_norm(in[3], in[4]), boards, is_fused).back()};
      },
      kLimit);
}

// The emulated card has three multiprocessors, so the larger cases go round each ring.
INSTANTIATE_TEST_SUITE_P(cuda, FusedConv,
                         testing::Values(OpCase{"Narrow", 5, 64, {19, 19}, false, 64, 3},
                                         OpCase{"NarrowAndMixed", 7, 64, {5, 9}, true, 64, 3},
                                         OpCase{"Middle", 7, 96, {19, 6}, true, 96, 3},
                                         OpCase{"Wide", 2, 128, {13, 11}, false, 128, 3},
                                         OpCase{"NarrowHead", 50, 64, {7, 7}, true, 64, 1},
                                         OpCase{"MiddleHead", 4, 96, {9, 9}, false, 96, 1},
                                         OpCase{"WideHead", 4, 128, {9, 9}, true, 128, 1},
                                         OpCase{"Down", 4, 128, {9, 9}, true, 64, 1},
                                         OpCase{"Up", 4, 64, {9, 9}, false, 128, 1},
                                         OpCase{"WideDown", 6, 192, {9, 9}, false, 96, 1},
                                         OpCase{"WideUp", 6, 96, {9, 9}, true, 192, 1}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace kiai::test
