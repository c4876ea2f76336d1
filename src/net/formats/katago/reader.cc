// KataGo's model files of versions 8 to 17: a header, the trunk, the policy head and the value
// head.
//
// Blocks are pre-activation, so the norm that opens one stays an Affine: the skip needs its input.
// Every norm that follows a convolution is folded into it. Layers are read in the file's order, so
// no call here has two arguments that both read.
#include <fmt/format.h>

#include <limits>
#include <utility>

#include "net/formats/katago/layers.h"
#include "net/formats/readers.h"
#include "net/graph/folding.h"
#include "net/inputs/katago_codec.h"

namespace kiai::net {
namespace {

// The outputs of `second` after those of `first`. Both read one input in the same way.
Conv stack_outputs(Conv first, const Conv& second) {
  first.weights.insert(first.weights.end(), second.weights.begin(), second.weights.end());
  first.bias.insert(first.bias.end(), second.bias.begin(), second.bias.end());
  return first;
}

class KataGoReader {
 public:
  explicit KataGoReader(ByteStream& stream) : words_(stream) {}

  Net read() {
    const std::string name = words_.word();
    read_header();
    const TensorId trunk = read_trunk();
    const Head policy = read_policy_head(trunk);
    const Head value = read_value_head(trunk);
    words_.finish();
    for (const TensorId output : {policy.spatial, value.spatial, policy.vector, value.vector}) {
      graph_.add_output(output);
    }
    return {std::move(graph_),
            {{"source", "KataGo"},
             {"source_version", std::to_string(format_.version)},
             {"source_name", name}},
            katago_codec(format_)};
  }

  std::string place() const {
    return fmt::format("byte {}, in {:.60}", words_.position(), layers_.name());
  }

 private:
  static constexpr int kMaxNesting = 8;

  struct Head {
    TensorId spatial;
    TensorId vector;
  };

  struct PooledBranch {
    TensorId result;
    TensorId pooled;
  };

  void read_header() {
    format_.version = words_.integer("KataGo's model version", KataGoFormat::kFirstVersion,
                                     KataGoFormat::kLastVersion);
    layers_.set_version(format_.version);
    layers_.width("the number of planes", katago::kPlanes);
    layers_.width("the number of globals", katago::kGlobals);
    if (format_.version >= 13) {
      float unused = 0;
      for (float* multiplier :
           {&unused, &format_.score_mean_multiplier, &format_.score_stdev_multiplier,
            &format_.lead_multiplier, &format_.variance_time_multiplier,
            &format_.value_error_multiplier, &format_.score_error_multiplier}) {
        *multiplier = layers_.positive_number("a multiplier");
      }
    }
    if (format_.version >= 15) {
      format_.has_metadata = layers_.flag("the metadata encoder's version");
      format_.pass_alive_as_if_suicide = layers_.flag("the pass-alive flag");
      layers_.skip_reserved(6);
    }
    graph_ = Graph(katago::kPlanes, format_.globals());
  }

  TensorId read_trunk() {
    layers_.enter();
    const int blocks = read_block_count();
    const int channels = layers_.width("the trunk's width");
    for (int i = 0; i < 4; ++i) words_.integer("a width", 0, std::numeric_limits<int>::max());
    const bool has_rms_tip = format_.version >= 15 && layers_.flag("the kind of tip");
    if (format_.version >= 15) layers_.skip_reserved(5);

    Conv stem = layers_.conv(kPlanesTensor, channels);
    stem.board_bias = graph_.add(layers_.matrix_on_globals(0, katago::kGlobals, channels));
    if (format_.has_metadata) stem.board_bias = add_metadata(stem.board_bias);
    const TensorId trunk = read_blocks(graph_.add(std::move(stem)), blocks, 0);
    return has_rms_tip ? graph_.add(layers_.tip_rms_norm(trunk)) : read_norm(trunk);
  }

  TensorId add_metadata(TensorId board_bias) {
    layers_.enter();
    const int inputs = layers_.width("the metadata's width", format_.globals() - katago::kGlobals);
    const TensorId first = read_hidden(layers_.matrix_on_globals(katago::kGlobals, inputs));
    const TensorId second = read_hidden(layers_.matrix(first));
    return add_onto(board_bias, layers_.matrix(second, channels_of(board_bias)));
  }

  int read_block_count() { return words_.integer("the number of blocks", 1, Graph::kMaxOps); }

  TensorId read_blocks(TensorId trunk, int count, int depth) {
    if (depth > kMaxNesting) throw Error(fmt::format("blocks nest over {} deep", kMaxNesting));
    for (int i = 0; i < count; ++i) {
      const std::string kind = words_.word();
      layers_.enter();
      trunk = add_onto(trunk, read_branch(kind, trunk, depth));
    }
    return trunk;
  }

  // What a block adds to the trunk. Its last layer is not yet in the graph.
  Conv read_branch(const std::string& kind, TensorId trunk, int depth) {
    const int channels = channels_of(trunk);
    if (kind == "ordinary_block") {
      return layers_.conv(read_normalized_conv(read_norm(trunk)), channels);
    }
    if (kind == "gpool_block") {
      return layers_.conv(read_pooled_branch(read_norm(trunk)).result, channels);
    }
    if (kind == "nested_bottleneck_block") {
      const int blocks = read_block_count();
      const TensorId narrow = graph_.add(layers_.conv(read_norm(trunk)));
      return layers_.conv(read_norm(read_blocks(narrow, blocks, depth + 1)), channels);
    }
    if (kind == "transformer_attention_block") return read_attention(trunk);
    if (kind == "transformer_ffn_block") return read_feed_forward(trunk);
    throw Error(fmt::format("the kind of block {:.40} is unknown", kind));
  }

  // A convolution whose board bias comes from pooling a second one, then a norm.
  PooledBranch read_pooled_branch(TensorId input) {
    Conv local = layers_.conv(input);
    const int channels = static_cast<int>(local.bias.size());
    const TensorId pooled = graph_.add(Pool{read_normalized_conv(input), Pool::Third::kMax});
    Conv to_bias = layers_.matrix(pooled, channels);
    const Affine norm = layers_.norm(channels);
    scale_outputs(to_bias, norm.scale);
    local.board_bias = graph_.add(std::move(to_bias));
    return {graph_.add(fold(std::move(local), norm)), pooled};
  }

  Conv read_attention(TensorId trunk) {
    Attention attention{.heads = layers_.width("the number of heads"),
                        .key_heads = layers_.width("the number of key heads"),
                        .key_width = layers_.width("the width of a key"),
                        .value_width = layers_.width("the width of a value")};
    const bool has_rope = layers_.flag("the RoPE flag");
    const bool rope_is_learned = layers_.flag("the learned RoPE flag");
    const TensorId normalized = graph_.add(layers_.rms_norm(trunk));
    Conv packed = layers_.matrix(normalized, attention.heads * attention.key_width);
    for (const int width : {attention.key_width, attention.value_width}) {
      const Conv part = layers_.matrix(normalized, attention.key_heads * width);
      packed = stack_outputs(std::move(packed), part);
    }
    attention.input = graph_.add(std::move(packed));
    // The file has the projection before the frequencies, which the op needs.
    Conv projection =
        layers_.loose_matrix(attention.heads * attention.value_width, channels_of(trunk));
    if (has_rope) {
      attention.frequencies =
          rope_is_learned ? layers_.learned_rope(attention) : layers_.fixed_rope(attention);
    }
    projection.input = graph_.add(std::move(attention));
    return projection;
  }

  Conv read_feed_forward(TensorId trunk) {
    const int channels = layers_.width("the number of channels", channels_of(trunk));
    const int width = layers_.width("the hidden width");
    words_.integer("the SwiGLU flag", 1, 1);
    const TensorId normalized = graph_.add(layers_.rms_norm(trunk));
    Conv swish = layers_.matrix(normalized, width);
    swish.activation = Activation::kSilu;
    const Multiply gated{graph_.add(std::move(swish)),
                         graph_.add(layers_.matrix(normalized, width))};
    return layers_.matrix(graph_.add(gated), channels);
  }

  Head read_policy_head(TensorId trunk) {
    layers_.enter();
    int& channels = format_.policy_channels;
    if (format_.version >= 17) {
      channels = layers_.width("the number of policy channels");
      layers_.skip_reserved(3);
    } else if (format_.version >= 12) {
      channels = format_.version == 16 ? 4 : 2;
    }
    const auto [features, pooled] = read_pooled_branch(trunk);
    const TensorId points = graph_.add(layers_.conv(features, channels));
    const TensorId for_pass = format_.version >= 15 ? read_hidden(layers_.matrix(pooled)) : pooled;
    return {points, graph_.add(layers_.matrix(for_pass, channels))};
  }

  Head read_value_head(TensorId trunk) {
    layers_.enter();
    if (format_.version >= 17) layers_.skip_reserved(3);
    const TensorId features = read_normalized_conv(trunk);
    const TensorId pooled = graph_.add(Pool{features, Pool::Third::kQuadraticMean});
    const TensorId hidden = read_hidden(layers_.matrix(pooled));
    const Conv value = layers_.with_bias(layers_.matrix(hidden, KataGoFormat::kValueLogits));
    const Conv score = layers_.with_bias(layers_.matrix(hidden, format_.score_outputs()));
    return {graph_.add(layers_.conv(features, 1)), graph_.add(stack_outputs(value, score))};
  }

  TensorId read_norm(TensorId input) {
    Affine norm = layers_.norm(channels_of(input));
    norm.input = input;
    return graph_.add(std::move(norm));
  }

  TensorId read_normalized_conv(TensorId input) {
    Conv conv = layers_.conv(input);
    const Affine norm = layers_.norm(static_cast<int>(conv.bias.size()));
    return graph_.add(fold(std::move(conv), norm));
  }

  // The bias and the activation that follow `matrix`.
  TensorId read_hidden(Conv matrix) {
    Conv hidden = layers_.with_bias(std::move(matrix));
    hidden.activation = layers_.activation();
    return graph_.add(std::move(hidden));
  }

  TensorId add_onto(TensorId skip, Conv conv) {
    conv.skip = skip;
    return graph_.add(std::move(conv));
  }

  int channels_of(TensorId tensor) const { return graph_.shape(tensor).channels; }

  WordReader words_;
  KataGoFormat format_;
  Graph graph_{katago::kPlanes, katago::kGlobals};
  katago::LayerReader layers_{words_, graph_};
};

}  // namespace

Net read_katago_net(ByteStream& stream) {
  KataGoReader reader(stream);
  try {
    return reader.read();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", reader.place(), error.what()));
  }
}

}  // namespace kiai::net
