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
};

class FusedOps : public FusedTest<OpCase> {
 protected:
  using Tensors = std::vector<at::Tensor>;

  static at::Tensor normal(at::IntArrayRef sizes) {
    return at::randn(sizes).to(at::kBFloat16).to(at::kFloat);
  }
  static at::Tensor by_channel() { return normal({GetParam().channels}); }
  static at::Tensor spatial() {
    const OpCase& c = GetParam();
    return normal({c.rows, c.canvas.height, c.canvas.width, c.channels}).permute({0, 3, 1, 2});
  }

  // If they are mixed, every second one is 2x3.
  static train::Boards boards_on(at::Device device) {
    const OpCase& c = GetParam();
    const at::Tensor facts = train::Boards::alike(c.rows, c.canvas).facts;
    if (!c.is_mixed) return {facts.to(device)};
    facts.slice(0, 1, c.rows, 2).copy_(train::Boards::alike(1, {2, 3}).facts);
    const at::Tensor on_board = at::ones({c.rows, 1, c.canvas.height, c.canvas.width}, at::kBool);
    on_board.slice(0, 1, c.rows, 2).slice(2, 3).zero_();
    on_board.slice(0, 1, c.rows, 2).slice(3, 2).zero_();
    return {facts.to(device), on_board.to(device)};
  }

  // Compares what op(inputs, boards, is_fused) returns, and the gradients of the first such tensor.
  template <class Op>
  static void compare(const Tensors& inputs, Op op) {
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
      EXPECT_LT(error.item<float>(), 0.008) << "result " << i;
    }
  }

  static at::Tensor finish(const at::Tensor& x, const train::LayerEnd& end,
                           const train::Boards& boards, bool is_fused) {
    const train::Pass pass{train::Pass::Kind::kTrain};
    return is_fused ? train::fused_layer_end(x, end, boards, pass.momentum)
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

}  // namespace
}  // namespace kiai::test
