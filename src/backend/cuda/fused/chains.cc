#include "backend/cuda/fused/chains.h"

#include <algorithm>

#include "backend/cuda/kernels/transformer/chain_args.h"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"

namespace kiai::backend::cuda::fused {
namespace {

bool is_all_zero(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return value == 0; });
}

// Each test takes the first op of a link, whose others follow in the order of KataGo's files.
class LinkMatcher {
 public:
  LinkMatcher(const net::Graph& graph, const Readers& readers, int width)
      : graph_(graph), readers_(readers), shape_{width} {}

  bool is_qkv(net::TensorId first, net::TensorId trunk) const {
    const auto* attention = op<net::Attention>(first + 2);
    return is_norm(first, trunk) && is_matrix(first + 1, first) && attention != nullptr &&
           attention->input == first + 1 && attention->key_heads == attention->heads &&
           attention->key_width == kChainHeadWidth && attention->value_width == kChainHeadWidth &&
           channels(first + 2) == shape_.width && have_readers(first, {1, 1, 1});
  }

  bool is_feed_forward(net::TensorId first, net::TensorId trunk) const {
    const auto* product = op<net::Multiply>(first + 4);
    return is_matrix(first, first - 1, trunk) && is_norm(first + 1, first) &&
           is_matrix(first + 2, first + 1, net::kNoTensor, net::Activation::kSilu) &&
           is_matrix(first + 3, first + 1) && product != nullptr &&
           *product == net::Multiply{first + 2, first + 3} &&
           is_matrix(first + 5, first + 4, first) &&
           2 * channels(first + 4) % shape_.chunk_columns() == 0 &&
           have_readers(first, {2, 2, 1, 1, 1});
  }

  bool is_bottleneck(net::TensorId first) const {
    const auto* up = op<net::Conv>(first + 1);
    return is_affine(first, first - 1) && up != nullptr && up->skip != net::kNoTensor &&
           is_matrix(first + 1, first, up->skip) && is_affine(first + 2, first + 1) &&
           is_matrix(first + 3, first + 2) && channels(first + 3) == shape_.width &&
           channels(first + 1) % shape_.chunk_columns() == 0 && have_readers(first - 1, {1, 1}) &&
           have_readers(first + 2, {1});
  }

 private:
  template <class Kind>
  const Kind* op(net::TensorId tensor) const {
    return tensor < graph_.tensor_count() ? std::get_if<Kind>(graph_.maker_of(tensor)) : nullptr;
  }

  int channels(net::TensorId tensor) const { return graph_.shape(tensor).channels; }

  // A tensor that stays in registers can have no reader outside its chain.
  bool have_readers(net::TensorId tensor, std::initializer_list<std::size_t> counts) const {
    return std::ranges::all_of(
        counts, [&](std::size_t count) { return readers_[tensor++].size() == count; });
  }

  bool is_matrix(net::TensorId tensor, net::TensorId input, net::TensorId skip = net::kNoTensor,
                 net::Activation activation = net::Activation::kIdentity) const {
    const auto* conv = op<net::Conv>(tensor);
    return conv != nullptr && conv->input == input && conv->kernel == 1 && conv->skip == skip &&
           conv->activation == activation && conv->board_bias == net::kNoTensor &&
           is_all_zero(conv->bias) && std::ranges::count(graph_.outputs(), tensor) == 0;
  }

  // Its scale can then move into the matrices that read it.
  bool is_norm(net::TensorId tensor, net::TensorId input) const {
    const auto* norm = op<net::RmsNorm>(tensor);
    return norm != nullptr && norm->input == input && !norm->whole_board &&
           norm->activation == net::Activation::kIdentity && is_all_zero(norm->bias);
  }

  bool is_affine(net::TensorId tensor, net::TensorId input) const {
    const auto* affine = op<net::Affine>(tensor);
    return affine != nullptr && affine->input == input;
  }

  const net::Graph& graph_;
  const Readers& readers_;
  ChainShape shape_;
};

}  // namespace

std::vector<ChainStage> find_chains(const net::Graph& graph, const Readers& readers,
                                    net::TensorId first) {
  net::TensorId trunk = net::operands_of(*graph.maker_of(first)).front();
  const int width = graph.shape(trunk).channels;
  if (std::ranges::count(kChainWidths, width) == 0) return {};

  const LinkMatcher matcher(graph, readers, width);
  std::vector<ChainStage> chains;
  for (net::TensorId op = first;
       matcher.is_qkv(op, trunk) && matcher.is_feed_forward(op + 3, trunk); op = trunk + 1) {
    if (chains.empty()) chains.push_back({.width = width, .input = trunk});
    chains.back().qkv = {op, op + 1, op + 2};
    ChainStage next{.width = width, .input = trunk, .output = op + 8};
    next.feed_forward = {op + 3, op + 4, op + 5, op + 6, op + 7, op + 8};
    if (matcher.is_bottleneck(op + 9)) {
      next.bottleneck = {op + 9, op + 10, op + 11, op + 12};
      next.output = op + 12;
    }
    trunk = chains.emplace_back(next).output;
  }
  return chains;
}

}  // namespace kiai::backend::cuda::fused
