// Writes small nets with seeded random weights in Leela Zero's and KataGo's formats, which those
// programs load too. decode_net(katago_net_file({.version = 15})) gives a Net.
#pragma once

#include <zlib.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/bytes.h"
#include "base/random.h"

namespace kiai::test {

struct LeelaSpec {
  int format = 1;
  int side = 9;
  int blocks = 1;
  int channels = 8;
  int value_width = 256;  // Leela Zero itself takes no other.
  std::uint64_t seed = 1;
};

struct KataGoSpec {
  enum class Tip : std::uint8_t { kBatchNorm, kPointRms, kBoardRms };

  int version = 8;
  bool binary = true;
  // A letter for each block: o is ordinary and g pools, and brackets nest. From version 17, f is
  // feed-forward, and a, r and l attend with no, fixed and learned RoPE.
  std::string blocks = "og(og)";
  int channels = 8;
  bool has_metadata = false;              // From version 15.
  bool pass_alive_as_if_suicide = false;  // From version 15.
  Tip tip = Tip::kBatchNorm;              // From version 17.
  int policy_channels = 2;                // From version 17.
  std::uint64_t seed = 1;
};

namespace foreign {

// In the shortest form that reads back the same.
inline std::string spelled(float value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

class TensorWriter {
 public:
  TensorWriter(std::uint64_t seed, bool binary) : random_(seed), binary_(binary) {}

  const std::string& text() const { return text_; }

  void word(std::string_view word) { (text_ += word) += '\n'; }
  void numbers(std::initializer_list<int> values) {
    for (const int value : values) word(std::to_string(value));
  }

  // One line of values from centre - spread to centre + spread.
  void tensor(int count, float centre, float spread) {
    if (binary_) text_ += "@BIN@";
    for (int i = 0; i < count; ++i) {
      // The product is exact in double, so a compiler that fuses it with the sum changes nothing.
      const auto value = static_cast<float>(centre + double{spread} * (2 * random_.uniform() - 1));
      if (binary_) {
        append_bytes(text_, value);
      } else {
        text_ += (i == 0 ? "" : " ") + spelled(value);
      }
    }
    text_ += '\n';
  }
  // They keep activations near unit size.
  void weights(int depth, int outputs) {
    tensor(depth * outputs, 0, std::sqrt(3.0F / static_cast<float>(depth)));
  }
  void offsets(int count) { tensor(count, 0, 0.3F); }
  void factors(int count) { tensor(count, 1, 0.4F); }

 private:
  Random random_;
  bool binary_;
  std::string text_;
};

class KataGoWriter : public TensorWriter {
 public:
  explicit KataGoWriter(const KataGoSpec& spec)
      : TensorWriter(spec.seed, spec.binary), spec_(spec), version_(spec.version) {
    header();
    trunk(spec.channels);
    policy_head(spec.channels);
    value_head(spec.channels);
  }

 private:
  // All differ, so that a reader cannot mistake one for another.
  static constexpr int kPooled = 3;
  static constexpr int kHead = 5;
  static constexpr int kHidden = 7;
  static constexpr int kNested = 6;

  void header() {
    word("random-v" + std::to_string(version_));
    numbers({version_, 22, 19});
    if (version_ >= 13) word("20.0 21.0 19.0 22.0 41.0 0.3 150.0");
    if (version_ >= 15) {
      numbers(
          {spec_.has_metadata ? 1 : 0, spec_.pass_alive_as_if_suicide ? 1 : 0, 0, 0, 0, 0, 0, 0});
    }
  }

  void trunk(int channels) {
    const bool has_rms_tip = spec_.tip != KataGoSpec::Tip::kBatchNorm;
    layer("trunk", {count_blocks(spec_.blocks), channels, kNested, kHead, kHead, kPooled});
    if (version_ >= 15) numbers({has_rms_tip ? 1 : 0, 0, 0, 0, 0, 0});
    conv(version_ == 8 ? 5 : 3, 22, channels);
    matrix(19, channels);
    if (spec_.has_metadata) {
      layer("metadata", {192});
      hidden(192, kHidden);
      hidden(kHidden, kHead);
      matrix(kHead, channels);
    }
    std::string_view letters = spec_.blocks;
    blocks(letters, channels);
    if (!has_rms_tip) return norm(channels);
    layer("tip", {channels});
    word("1e-06");
    numbers({spec_.tip == KataGoSpec::Tip::kBoardRms ? 1 : 0, 0});
    factors(channels);
    offsets(channels);
    activation();
  }

  // Up to the bracket that closes this level.
  static int count_blocks(std::string_view letters) {
    int count = 0;
    int depth = 0;
    for (const char letter : letters) {
      if (letter == ')' && depth-- == 0) break;
      if (letter != ')' && depth == 0) ++count;
      if (letter == '(') ++depth;
    }
    return count;
  }

  void blocks(std::string_view& letters, int channels) {
    while (!letters.empty()) {
      const char letter = letters.front();
      letters.remove_prefix(1);
      if (letter == ')') return;
      if (letter == '(') {
        nested_block(letters, channels);
      } else if (letter == 'o' || letter == 'g') {
        convolution_block(letter == 'g', channels);
      } else if (letter == 'f') {
        feed_forward_block(channels);
      } else {
        attention_block(letter, channels);
      }
    }
  }

  void convolution_block(bool pools, int channels) {
    word(pools ? "gpool_block block" : "ordinary_block block");
    const int inner = pools ? kHead : channels;
    norm(channels);
    conv(3, channels, inner);
    if (pools) pooled_bias(3, channels);
    norm(inner);
    conv(3, inner, channels);
  }

  void pooled_bias(int kernel, int channels) {
    conv(kernel, channels, kPooled);
    norm(kPooled);
    matrix(3 * kPooled, kHead);
  }

  void nested_block(std::string_view& letters, int channels) {
    layer("nested_bottleneck_block block", {count_blocks(letters)});
    norm(channels);
    conv(1, channels, kNested);
    blocks(letters, kNested);
    norm(kNested);
    conv(1, kNested, channels);
  }

  // Four heads on two key heads, with keys of 8 and values of 3.
  void attention_block(char rope, int channels) {
    layer("transformer_attention_block block",
          {4, 2, 8, 3, rope == 'a' ? 0 : 1, rope == 'l' ? 1 : 0});
    rms_norm(channels);
    for (const int width : {4 * 8, 2 * 8, 2 * 3}) matrix(channels, width);
    matrix(4 * 3, channels);
    if (rope == 'r') word("theta 100.0");
    if (rope == 'l') {
      layer("frequencies", {2, 4, 2});
      tensor(2 * 4 * 2, 0, 1);
    }
  }

  void feed_forward_block(int channels) {
    layer("transformer_ffn_block block", {channels, kHidden, 1});
    rms_norm(channels);
    matrix(channels, kHidden);
    matrix(channels, kHidden);
    matrix(kHidden, channels);
  }

  void policy_head(int channels) {
    int outputs = version_ >= 12 ? 2 : 1;
    if (version_ >= 16) outputs = version_ == 16 ? 4 : spec_.policy_channels;
    word("policy");
    if (version_ >= 17) numbers({outputs, 0, 0, 0});
    conv(1, channels, kHead);
    pooled_bias(1, channels);
    norm(kHead);
    conv(1, kHead, outputs);
    if (version_ >= 15) hidden(3 * kPooled, kHead);
    matrix(version_ >= 15 ? kHead : 3 * kPooled, outputs);
  }

  void value_head(int channels) {
    word("value");
    if (version_ >= 17) numbers({0, 0, 0});
    conv(1, channels, kHead);
    norm(kHead);
    hidden(3 * kHead, kHidden);
    dense(kHidden, 3);
    dense(kHidden, version_ >= 9 ? 6 : 4);
    conv(1, kHead, 1);
  }

  void layer(std::string_view name, std::initializer_list<int> sizes) {
    word(name);
    numbers(sizes);
  }

  void conv(int kernel, int inputs, int outputs) {
    layer("conv", {kernel, kernel, inputs, outputs, 1, 1});
    weights(kernel * kernel * inputs, outputs);
  }

  void matrix(int inputs, int outputs) {
    layer("matrix", {inputs, outputs});
    weights(inputs, outputs);
  }

  void dense(int inputs, int outputs) {
    matrix(inputs, outputs);
    layer("bias", {outputs});
    offsets(outputs);
  }

  void hidden(int inputs, int outputs) {
    dense(inputs, outputs);
    activation();
  }

  // Takes turns with and without a scale and a bias.
  void norm(int channels) {
    const int has_scale = norms_ % 2;
    const int has_bias = norms_++ % 3 == 0 ? 0 : 1;
    layer("norm", {channels});
    word("0.001");
    numbers({has_scale, has_bias});
    offsets(channels);
    for (int i = 0; i <= has_scale; ++i) factors(channels);
    if (has_bias == 1) offsets(channels);
    activation();
  }

  void rms_norm(int channels) {
    layer("rms", {channels});
    word("0.001");
    factors(channels);
  }

  // Takes turns with the kinds that the version has.
  void activation() {
    constexpr std::array kKinds{"ACTIVATION_MISH", "ACTIVATION_RELU", "ACTIVATION_SILU"};
    word("activation");
    if (version_ >= 11) word(kKinds[activations_++ % (version_ >= 17 ? 3 : 2)]);
  }

  KataGoSpec spec_;
  int version_;
  int norms_ = 0;
  int activations_ = 0;
};

}  // namespace foreign

inline std::string katago_net_file(const KataGoSpec& spec = {}) {
  return foreign::KataGoWriter(spec).text();
}

inline std::string leela_net_file(const LeelaSpec& spec = {}) {
  foreign::TensorWriter out(spec.seed, /*binary=*/false);
  const auto dense = [&](int depth, int outputs) {
    out.weights(depth, outputs);
    out.tensor(outputs, 0.2F, 0.3F);  // Mostly positive, so that no head's ReLU is dead.
  };
  const auto unit = [&](int depth, int outputs) {
    dense(depth, outputs);
    out.tensor(outputs, -0.2F, 0.2F);
    out.factors(outputs);
  };
  const int area = spec.side * spec.side;
  out.numbers({spec.format});
  unit(9 * 18, spec.channels);
  for (int i = 0; i < 2 * spec.blocks; ++i) unit(9 * spec.channels, spec.channels);
  unit(spec.channels, 2);
  dense(2 * area, area + 1);
  unit(spec.channels, 1);
  dense(area, spec.value_width);
  dense(spec.value_width, 1);
  return out.text();
}

inline std::string gzipped(std::string bytes) {
  z_stream state{};
  deflateInit2(&state, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&state, bytes.size()), '\0');
  state.next_in = reinterpret_cast<Bytef*>(bytes.data());
  state.avail_in = bytes.size();
  state.next_out = reinterpret_cast<Bytef*>(packed.data());
  state.avail_out = packed.size();
  deflate(&state, Z_FINISH);
  packed.resize(state.total_out);
  deflateEnd(&state);
  return packed;
}

}  // namespace kiai::test
