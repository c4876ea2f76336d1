// Winograd's data transforms, on one vector of channels at a time. A part of kernels.cc.

namespace kiai::backend::cpu::HWY_NAMESPACE {

// The value for the point p weighs `d` by the coefficients of the product of (x - q) over all other
// finite points q. Applying one factor after another lets the points share most of that work.
template <int Side>
HWY_INLINE void transform_line(const Vec* d, Vec* spectrum) {
  constexpr float kSquare = kSecondPair * kSecondPair;
  if constexpr (Side == 2) {
    spectrum[0] = d[2] - d[0];
    spectrum[1] = d[2] + d[1];
    spectrum[2] = d[2] - d[1];
    spectrum[3] = d[3] - d[1];
  } else if constexpr (Side == 4) {
    Vec rest[4];
    KIAI_UNROLL for (int i = 0; i < 4; ++i) rest[i] = add_scaled(d[i + 2], -kSquare, d[i]);
    transform_line<2>(rest, spectrum);
    spectrum[infinity_index(4)] = spectrum[infinity_index(2)];
    spectrum[3] = add_scaled(d[4] - d[2], kSecondPair, d[3] - d[1]);
    spectrum[4] = add_scaled(d[4] - d[2], -kSecondPair, d[3] - d[1]);
  } else {
    Vec rest[Side + 1];
    KIAI_UNROLL for (int i = 0; i <= Side; ++i) rest[i] = add_scaled(d[i + 1], -kLonePoint, d[i]);
    transform_line<Side - 1>(rest, spectrum);
    spectrum[Side + 1] = d[Side] - d[Side - 2];
    if constexpr (Side == 5) spectrum[6] = add_scaled(spectrum[6], -kSquare, d[3] - d[1]);
  }
}

// Output i is the sum of p^i times the value for p; infinity adds to the last one only.
template <int Side>
HWY_INLINE void restore_line(const Vec* spectrum, Vec* outputs) {
  const Vec first_pair[2] = {spectrum[1] + spectrum[2], spectrum[1] - spectrum[2]};
  const Vec second_pair[2] = {spectrum[3] + spectrum[4], spectrum[3] - spectrum[4]};
  float pair_power = 1;
  float lone_power = 1;
  KIAI_UNROLL for (int i = 0; i < Side; ++i, pair_power *= kSecondPair, lone_power *= kLonePoint) {
    outputs[i] = first_pair[i % 2];
    if (Side >= 4) outputs[i] = add_scaled(outputs[i], pair_power, second_pair[i % 2]);
    if (Side % 2 == 1) outputs[i] = add_scaled(outputs[i], lone_power, spectrum[Side + 1]);
  }
  outputs[0] += spectrum[0];
  outputs[Side - 1] += spectrum[infinity_index(Side)];
}

template <int Side>
void transform_patch_of(const float* const* patch, Rows spectrum, int width) {
  constexpr int kSpan = Side + 2;
  for (std::ptrdiff_t channel = 0; channel < width; channel += kLanes) {
    Vec halfway[kSpan][kSpan];
    Vec line[kSpan];
    Vec transformed[kSpan];
    for (int y = 0; y < kSpan; ++y) {
      KIAI_UNROLL for (int x = 0; x < kSpan; ++x) line[x] = load(patch[y * kSpan + x] + channel);
      transform_line<Side>(line, transformed);
      KIAI_UNROLL for (int x = 0; x < kSpan; ++x) halfway[x][y] = transformed[x];
    }
    float* next = spectrum.data + channel;
    for (int x = 0; x < kSpan; ++x) {
      transform_line<Side>(halfway[x], transformed);
      KIAI_UNROLL for (int y = 0; y < kSpan; ++y, next += spectrum.stride) {
        store(transformed[y], next);
      }
    }
  }
}

template <int Side>
void restore_tile_of(Rows spectrum, Rows tile) {
  constexpr int kSpan = Side + 2;
  for (std::ptrdiff_t channel = 0; channel < tile.stride; channel += kLanes) {
    Vec halfway[Side][kSpan];
    Vec line[kSpan];
    Vec restored[Side];
    const float* source = spectrum.data + channel;
    for (int x = 0; x < kSpan; ++x) {
      KIAI_UNROLL for (int y = 0; y < kSpan; ++y, source += spectrum.stride) line[y] = load(source);
      restore_line<Side>(line, restored);
      KIAI_UNROLL for (int y = 0; y < Side; ++y) halfway[y][x] = restored[y];
    }
    float* next = tile.data + channel;
    for (int y = 0; y < Side; ++y) {
      restore_line<Side>(halfway[y], restored);
      KIAI_UNROLL for (int x = 0; x < Side; ++x, next += tile.stride) store(restored[x], next);
    }
  }
}

// Points lie as [y][x], and a spectrum as [x][y].
inline void transform_patch(int side, const float* const* patch, Rows spectrum, int width) {
  if (side == 3) return transform_patch_of<3>(patch, spectrum, width);
  if (side == 4) return transform_patch_of<4>(patch, spectrum, width);
  transform_patch_of<5>(patch, spectrum, width);
}

inline void restore_tile(int side, Rows spectrum, Rows tile) {
  if (side == 3) return restore_tile_of<3>(spectrum, tile);
  if (side == 4) return restore_tile_of<4>(spectrum, tile);
  restore_tile_of<5>(spectrum, tile);
}

}  // namespace kiai::backend::cpu::HWY_NAMESPACE
