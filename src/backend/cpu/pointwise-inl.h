// Activations, norms and reductions. A part of kernels.cc.

namespace kiai::backend::cpu::HWY_NAMESPACE {

// e^x is still a normal number here, and as good as zero.
constexpr float kLeastExponent = -80;

// e^x = 2^n e^r, for |x| <= 80. With no special cases it takes half the work of Highway's Exp.
HWY_INLINE Vec exponential(Vec x) {
  const hn::RebindToSigned<Tag> ints;
  const Vec rounder = splat(0x1.8p23F);  // A sum with it has an integer in its lowest bits.
  const Vec n = add_scaled(rounder, std::numbers::log2e_v<float>, x);
  const Vec r = add_scaled(x, -std::numbers::ln2_v<float>, n - rounder);
  Vec series = splat(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1.0F, 1.0F}) {
    series = hn::MulAdd(series, r, splat(term));
  }
  return hn::BitCast(kTag, hn::BitCast(ints, series) + hn::ShiftLeft<23>(hn::BitCast(ints, n)));
}

// Unlike Highway's Max it keeps a NaN, so that an overflow reaches the outputs and is noticed.
HWY_INLINE Vec at_least(Vec x, float least) {
  return hn::IfThenElse(x < splat(least), splat(least), x);
}

template <net::Activation Kind>
HWY_INLINE Vec activate(Vec x) {
  if constexpr (Kind == net::Activation::kIdentity) {
    return x;
  } else if constexpr (Kind == net::Activation::kRelu) {
    return hn::IfThenZeroElse(x < hn::Zero(kTag), x);  // Keeps a NaN too.
  } else {
    x = at_least(x, kLeastExponent);
    // Each gate is 1 to within rounding long before the exponential overflows.
    const Vec e = exponential(hn::Min(x, splat(20)));
    if constexpr (Kind == net::Activation::kSilu) return x * (e / (e + splat(1)));
    // The product with zero keeps a NaN, which Min may have dropped.
    if constexpr (Kind == net::Activation::kSigmoid) return x * splat(0) + e / (e + splat(1));
    const Vec top = e * (e + splat(2));  // tanh(log(1 + e)) = top / (top + 2)
    return x * (top / (top + splat(2)));
  }
}

template <net::Activation Kind>
void finish_with(Rows from, Rows to, int rows, Finish finish) {
  for (int row = 0; row < rows; ++row) {
    const Vec gain = splat(finish.gains != nullptr ? finish.gains[row] : 1);
    for (std::ptrdiff_t i = 0; i < to.stride; i += kLanes) {
      Vec x = load(from[row] + i);
      if (finish.reads_integers) x = hn::ConvertTo(kTag, hn::BitCast(hn::RebindToSigned<Tag>(), x));
      if (finish.scale != nullptr) x *= load(finish.scale + i);
      x = hn::MulAdd(x, gain, load(finish.bias + i));
      if (finish.skip.data != nullptr) x += load(finish.skip[row] + i);
      x = activate<Kind>(x);
      if (finish.gate.data != nullptr) x *= load(finish.gate[row] + i);
      store(x, to[row] + i);
    }
  }
}

inline void finish(Rows from, Rows to, int rows, const Finish& finish) {
  switch (finish.activation) {
    case net::Activation::kIdentity:
      return finish_with<net::Activation::kIdentity>(from, to, rows, finish);
    case net::Activation::kRelu:
      return finish_with<net::Activation::kRelu>(from, to, rows, finish);
    case net::Activation::kMish:
      return finish_with<net::Activation::kMish>(from, to, rows, finish);
    case net::Activation::kSilu:
      return finish_with<net::Activation::kSilu>(from, to, rows, finish);
    case net::Activation::kSigmoid:
      return finish_with<net::Activation::kSigmoid>(from, to, rows, finish);
  }
}

inline void quantize(Rows from, int rows, const float* factors, int zero_point, std::int8_t* to,
                     std::ptrdiff_t to_stride) {
  const hn::Rebind<std::int8_t, Tag> bytes;
  const auto flip = hn::Set(bytes, static_cast<std::int8_t>(zero_point));
  for (int row = 0; row < rows; ++row, to += to_stride) {
    for (std::ptrdiff_t i = 0; i < from.stride; i += kLanes) {
      const Vec x =
          hn::Min(hn::Max(load(from[row] + i) * load(factors + i), splat(-127)), splat(127));
      hn::StoreU(hn::Xor(hn::DemoteTo(bytes, hn::NearestInt(x)), flip), bytes, to + i);
    }
  }
}

inline void sum_and_max(Rows input, int rows, float* sums, float* maxima) {
  for (int i = 0; i < input.stride; i += kLanes) {
    Vec sum = load(input[0] + i);
    Vec max = sum;
    for (int row = 1; row < rows; ++row) {
      const Vec x = load(input[row] + i);
      sum += x;
      max = hn::Max(max, x);
    }
    store(sum, sums + i);
    store(max, maxima + i);
  }
}

inline float sum_of_squares(const float* values, int count) {
  Vec sum = hn::Zero(kTag);
  for (int i = 0; i < count; i += kLanes) {
    const Vec x = hn::IfThenElseZero(hn::FirstN(kTag, count - i), load(values + i));
    sum = hn::MulAdd(x, x, sum);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
}

inline float exponentiate(float* values, int count) {
  const int width = round_up(count, kLanes);
  std::fill(values + count, values + width, std::numeric_limits<float>::lowest());
  Vec max = load(values);
  for (int i = kLanes; i < width; i += kLanes) max = hn::Max(max, load(values + i));
  max = hn::MaxOfLanes(kTag, max);
  Vec sum = hn::Zero(kTag);
  for (int i = 0; i < width; i += kLanes) {
    const Vec x = at_least(load(values + i) - max, kLeastExponent);
    const Vec e = hn::IfThenElse(hn::IsNaN(x), x, exponential(x));
    sum += e;
    store(e, values + i);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
}

inline void rotate(const float* from, const float* turns, float factor, float* to, int count) {
  int i = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + kLanes <= count; i += kLanes) {
    const Vec x = load(from + i) * splat(factor);
    const Vec turn = load(turns + i);
    const Vec swapped = hn::Reverse2(kTag, x);
    const Vec across = hn::OddEven(swapped, hn::Neg(swapped));
    store(hn::MulAdd(x, hn::DupEven(turn), across * hn::DupOdd(turn)), to + i);
  }
#endif
  for (; i < count; i += 2) {
    to[i] = (from[i] * turns[i] - from[i + 1] * turns[i + 1]) * factor;
    to[i + 1] = (from[i] * turns[i + 1] + from[i + 1] * turns[i]) * factor;
  }
}

}  // namespace kiai::backend::cpu::HWY_NAMESPACE
