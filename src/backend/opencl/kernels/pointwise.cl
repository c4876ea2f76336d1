// Kernels whose items work alone: moving data in and out, and ops by element.

// For the ops that take either kind of tensor.
float4 load_any(global const void* tensor, int i, int is_spatial) {
  return is_spatial ? load4((global const real*)tensor, i)
                    : vload4(0, (global const float*)tensor + i);
}

void store_any(float4 value, global void* tensor, int i, int is_spatial) {
  if (is_spatial) {
    store4(value, (global real*)tensor, i);
  } else {
    vstore4(value, 0, (global float*)tensor + i);
  }
}

// From [out][tap][in] to [tap][in_stride][out_stride], as real for a spatial layer.
kernel void pack_weights(int items, global const float* weights, global void* packed,
                         int in_channels, int out_channels, int in_stride, int out_stride, int taps,
                         int is_spatial) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int first_out = 4 * item % out_stride;
  const int in = 4 * item / out_stride % in_stride;
  const int tap = 4 * item / out_stride / in_stride;
  float values[4];
  for (int i = 0; i < 4; ++i) {
    const bool is_real = in < in_channels && first_out + i < out_channels;
    values[i] = is_real ? weights[((first_out + i) * taps + tap) * in_channels + in] : 0;
  }
  store_any(vload4(0, values), packed, 4 * item, is_spatial);
}

kernel void unpack_planes(int items, global const uint* points, int first_point,
                          global real* planes, int channels, int stride) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int plane = item % stride;
  const uint bit = plane < channels ? (points[first_point + item / stride] >> plane) & 1 : 0;
  store((float)bit, planes, item);
}

kernel void pad_globals(int items, global const float* globals, int first_board,
                        global float* padded, int channels, int stride) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int channel = item % stride;
  padded[item] =
      channel < channels ? globals[(first_board + item / stride) * channels + channel] : 0;
}

// To [channel][point] within each board's row of outputs.
kernel void copy_output(int items, global const void* tensor, int is_spatial, global float* outputs,
                        int first_output, int row_floats, int channels, int stride, int points) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int board = item / (channels * points);
  const int place = item % (channels * points);
  const int source = (board * points + place % points) * stride + place / points;
  outputs[first_output + board * row_floats + place] =
      is_spatial ? load((global const real*)tensor, source) : ((global const float*)tensor)[source];
}

kernel void affine(int items, global const void* input, global void* result, int is_spatial,
                   int stride, global const float* scale, global const float* bias, int activation) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int run = item % (stride / 4);
  const float4 x = load_any(input, 4 * item, is_spatial) * vload4(run, scale) + vload4(run, bias);
  store_any(activate(activation, x), result, 4 * item, is_spatial);
}

kernel void multiply(int items, global const void* input, global const void* other,
                     global void* result, int is_spatial) {
  const int item = get_global_id(0);
  if (item >= items) return;
  store_any(load_any(input, 4 * item, is_spatial) * load_any(other, 4 * item, is_spatial), result,
            4 * item, is_spatial);
}

kernel void flatten(int items, global const real* input, global float* result, int channels,
                    int in_stride, int points, int out_stride) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int place = item % out_stride;
  const int row = item / out_stride * points + place / channels;
  result[item] = place < points * channels ? load(input, row * in_stride + place % channels) : 0;
}
