// Kernels whose work-groups add things up together. Each has GROUP_ITEMS items.

// In `dense` and `pool` a group takes 16 channels, four to an item, and splits the sum among teams.
#define TEAMS (GROUP_ITEMS / 4)

float4 sum_of_teams(local float4* parts, float4 own) {
  parts[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 sum = 0.0f;
  for (int team = 0; team < TEAMS; ++team) sum += parts[4 * team + get_local_id(0) % 4];
  return sum;
}

kernel void dense(global const float* input, global const float* weights, global float* result,
                  int in_stride, int out_stride, global const float* bias,
                  global const float* board_bias, global const float* skip, int activation) {
  local float4 parts[GROUP_ITEMS];
  const int team = get_local_id(0) / 4;
  const int place = get_group_id(0) * 16 + get_local_id(0) % 4 * 4;
  const int board = place / out_stride;
  const int channel = place % out_stride;
  float4 sum = 0.0f;
  for (int i = team; i < in_stride; i += TEAMS) {
    sum += input[board * in_stride + i] * vload4(0, weights + i * out_stride + channel);
  }
  sum = sum_of_teams(parts, sum) + vload4(0, bias + channel);
  if (team != 0) return;
  if (board_bias) sum += vload4(0, board_bias + place);
  if (skip) sum += vload4(0, skip + place);
  vstore4(activate(activation, sum), 0, result + place);
}

// As kiai::Pool.
kernel void pool(global const real* input, global float* result, int channels, int in_stride,
                 int out_stride, int points, float size_factor, int takes_max,
                 float quadratic_factor) {
  local float4 parts[GROUP_ITEMS];
  local float4 maxima[GROUP_ITEMS];
  const int team = get_local_id(0) / 4;
  const int place = get_group_id(0) * 16 + get_local_id(0) % 4 * 4;
  const int board = place / in_stride;
  const int first = place % in_stride;
  float4 sum = 0.0f;
  float4 most = -INFINITY;
  for (int point = team; point < points; point += TEAMS) {
    const float4 x = load4(input, (board * points + point) * in_stride + first);
    sum += x;
    most = fmax(most, x);
  }
  maxima[get_local_id(0)] = most;
  const float4 mean = sum_of_teams(parts, sum) / (float)points;
  if (team != 0) return;
  for (int other = 1; other < TEAMS; ++other) {
    most = fmax(most, maxima[4 * other + get_local_id(0)]);
  }

  float runs[12];
  vstore4(mean, 0, runs);
  vstore4(mean * size_factor, 1, runs);
  vstore4(takes_max ? most : mean * quadratic_factor, 2, runs);
  result += board * out_stride;
  for (int i = 0; i < 12; ++i) {
    if (first + i % 4 < channels) result[i / 4 * channels + first + i % 4] = runs[i];
  }
  for (int i = 3 * channels; first == 0 && i < out_stride; ++i) result[i] = 0;
}

// A group takes `rows` rows, which share one mean.
kernel void rms_norm(global const real* input, global real* result, int channels, int stride,
                     int rows, float epsilon, global const float* scale, global const float* bias,
                     int activation) {
  local float parts[GROUP_ITEMS];
  const int first = get_group_id(0) * rows * stride;
  float squares = 0;
  for (int i = 4 * get_local_id(0); i < rows * stride; i += 4 * GROUP_ITEMS) {
    squares += sum_of_squares(load4(input, first + i), i % stride, channels);
  }
  parts[get_local_id(0)] = squares;
  barrier(CLK_LOCAL_MEM_FENCE);
  squares = 0;
  for (int i = 0; i < GROUP_ITEMS; ++i) squares += parts[i];
  const float gain = rms_gain(squares, rows * channels, epsilon);
  for (int i = 4 * get_local_id(0); i < rows * stride; i += 4 * GROUP_ITEMS) {
    const float4 x = load4(input, first + i) * gain * vload4(0, scale + i % stride);
    store4(activate(activation, x + vload4(0, bias + i % stride)), result, first + i);
  }
}
