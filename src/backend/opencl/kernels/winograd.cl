// The transforms round a 3x3 convolution by Winograd's method. A tile of 4x4 outputs takes 36
// products. The points are 0, +-NEAR, +-FAR and infinity, which lose little in fp16.
// A spectrum is [frequency][board][tile][channel].

#define NEAR M_SQRT1_2_F
#define FAR M_SQRT2_F

// Works on every `step`th element of `d`.
void transform_line(float4* d, int step) {
  const float4 near_even = d[4 * step] - 2.0f * d[2 * step];
  const float4 near_odd = NEAR * (d[3 * step] - 2.0f * d[step]);
  const float4 far_even = d[4 * step] - 0.5f * d[2 * step];
  const float4 far_odd = FAR * (d[3 * step] - 0.5f * d[step]);
  d[0] += d[4 * step] - 2.5f * d[2 * step];
  d[5 * step] += d[step] - 2.5f * d[3 * step];
  d[step] = near_even + near_odd;
  d[2 * step] = near_even - near_odd;
  d[3 * step] = far_even + far_odd;
  d[4 * step] = far_even - far_odd;
}

// Leaves the four outputs in the first four places.
void restore_line(float4* m, int step) {
  const float4 near_sum = m[step] + m[2 * step];
  const float4 near_difference = NEAR * (m[step] - m[2 * step]);
  const float4 far_sum = m[3 * step] + m[4 * step];
  const float4 far_difference = FAR * (m[3 * step] - m[4 * step]);
  m[0] += near_sum + far_sum;
  m[step] = near_difference + far_difference;
  m[2 * step] = 0.5f * near_sum + 2.0f * far_sum;
  m[3 * step] = 0.5f * near_difference + 2.0f * far_difference + m[5 * step];
}

// What a tap contributes to a frequency: its power of the point, over the interpolation's divisor.
constant float kTapShares[6][3] = {
    {1, 0, 0},
    {-2.0f / 3, -2 * NEAR / 3, -1.0f / 3},
    {-2.0f / 3, 2 * NEAR / 3, -1.0f / 3},
    {1.0f / 6, FAR / 6, 1.0f / 3},
    {1.0f / 6, -FAR / 6, 1.0f / 3},
    {0, 0, 1},
};

// From [out][tap][in] to [frequency][in_stride][out_stride].
kernel void transform_weights(int items, global const float* weights, global real* spectra,
                              int in_channels, int out_channels, int in_stride, int out_stride) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int out = item % out_stride;
  const int in = item / out_stride % in_stride;
  const int frequency = item / out_stride / in_stride;
  float sum = 0;
  for (int tap = 0; tap < 9 && out < out_channels && in < in_channels; ++tap) {
    sum += kTapShares[frequency / 6][tap / 3] * kTapShares[frequency % 6][tap % 3] *
           weights[(out * 9 + tap) * in_channels + in];
  }
  store(sum, spectra, item);
}

// The work of one item: four channels of one tile.
typedef struct {
  int channel, board, left, top;
} Patch;

Patch patch_of(int item, int stride, int width, int height) {
  const int across = (width + 3) / 4;
  const int down = (height + 3) / 4;
  const int tile = 4 * item / stride;
  const Patch patch = {4 * item % stride, tile / (across * down), tile % across * 4,
                       tile / across % down * 4};
  return patch;
}

kernel void transform_patches(int items, global const real* input, global real* spectrum,
                              int stride, int width, int height) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Patch patch = patch_of(item, stride, width, height);
  float4 d[36];
#pragma unroll
  for (int i = 0; i < 36; ++i) {
    const int x = patch.left + i % 6 - 1;
    const int y = patch.top + i / 6 - 1;
    d[i] = 0.0f;
    if (x < 0 || x >= width || y < 0 || y >= height) continue;
    d[i] = load4(input, ((patch.board * height + y) * width + x) * stride + patch.channel);
  }
#pragma unroll
  for (int y = 0; y < 6; ++y) transform_line(d + 6 * y, 1);
#pragma unroll
  for (int x = 0; x < 6; ++x) transform_line(d + x, 6);
#pragma unroll
  for (int i = 0; i < 36; ++i) store4(d[i], spectrum, 4 * (i * items + item));
}

kernel void restore_tiles(int items, global const real* spectrum, global real* result, int stride,
                          int width, int height, global const float* bias,
                          global const float* board_bias, global const real* skip, int activation) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const Patch patch = patch_of(item, stride, width, height);
  float4 m[36];
#pragma unroll
  for (int i = 0; i < 36; ++i) m[i] = load4(spectrum, 4 * (i * items + item));
#pragma unroll
  for (int x = 0; x < 6; ++x) restore_line(m + x, 6);
#pragma unroll
  for (int y = 0; y < 4; ++y) restore_line(m + 6 * y, 1);
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const int x = patch.left + i % 4;
    const int y = patch.top + i / 4;
    if (x >= width || y >= height) continue;
    const int row = (patch.board * height + y) * width + x;
    store4(finish_conv(m[i / 4 * 6 + i % 4], patch.board, row, patch.channel, stride, bias,
                       board_bias, skip, activation),
           result, row * stride + patch.channel);
  }
}
