// The matrix product behind every spatial convolution. A work-group makes a tile of TILE_ROWS by
// TILE_COLUMNS, and each of its items keeps ITEM_ROWS by ITEM_COLUMNS sums in registers.

#define DEPTH 16
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_ACROSS * (TILE_ROWS / ITEM_ROWS))
#define QUADS (ITEM_COLUMNS / 4)
// Each item fetches so many runs of four values for every step of depth.
#define LEFT_FETCHES ((TILE_ROWS * DEPTH / 4 + ITEMS - 1) / ITEMS)
#define RIGHT_FETCHES ((TILE_COLUMNS * DEPTH / 4 + ITEMS - 1) / ITEMS)

// `weights` is [tap][in_stride][out_stride]. The third dimension counts separate products, whose
// matrices follow one another. Without `bias` the sums are stored as they are.
//
// The last three arguments are the extras of backend/fusion.h, and count only under HAS_EXTRAS.
// `norm_channels` is 0 if there is no norm, and `gate` may be null.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void product(
    global const real* input, global const real* weights, global real* result, int rows,
    int in_stride, int out_stride, int side, int width, int height, global const float* bias,
    global const float* board_bias, global const real* skip, int activation, int norm_channels,
    float epsilon, global const real* gate) {
  // The padding spreads a column of `left` over the banks.
  local float left[DEPTH][TILE_ROWS + 4];
  local float4 right[DEPTH][TILE_COLUMNS / 4];

  const int item = get_local_id(0);
  const int first_column = get_group_id(0) * TILE_COLUMNS;
  const int first_row = get_group_id(1) * TILE_ROWS;
  const int own_quad = item % ITEMS_ACROSS;
  const int own_row = item / ITEMS_ACROSS * ITEM_ROWS;
  input += get_group_id(2) * rows * in_stride;
  weights += get_group_id(2) * in_stride * out_stride;
  result += get_group_id(2) * rows * out_stride;

  float4 sums[ITEM_ROWS][QUADS];
#pragma unroll
  for (int i = 0; i < ITEM_ROWS * QUADS; ++i) sums[i / QUADS][i % QUADS] = 0.0f;
  float squares[LEFT_FETCHES] = {0};

  for (int step = 0; step < side * side * in_stride; step += DEPTH) {
    const int tap = step / in_stride;
#pragma unroll
    for (int i = 0; i < LEFT_FETCHES; ++i) {
      const int row = (item + i * ITEMS) / (DEPTH / 4);
      const int k = item % (DEPTH / 4) * 4;
      if (row >= TILE_ROWS) continue;
      const int source =
          first_row + row < rows ? row_under_tap(first_row + row, tap, side, width, height) : -1;
      float4 values = 0.0f;
      if (source >= 0) values = load4(input, (source - tap) * in_stride + step + k);
      if (HAS_EXTRAS) squares[i] += sum_of_squares(values, step + k, norm_channels);
      left[k][row] = values.x;
      left[k + 1][row] = values.y;
      left[k + 2][row] = values.z;
      left[k + 3][row] = values.w;
    }
#pragma unroll
    for (int i = 0; i < RIGHT_FETCHES; ++i) {
      const int k = (item + i * ITEMS) / (TILE_COLUMNS / 4);
      const int run = (item + i * ITEMS) % (TILE_COLUMNS / 4);
      if (k >= DEPTH) continue;
      const int column = first_column + 4 * run;
      float4 values = 0.0f;
      if (column < out_stride) values = load4(weights, (step + k) * out_stride + column);
      right[k][run] = values;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 4
    for (int k = 0; k < DEPTH; ++k) {
#pragma unroll
      for (int i = 0; i < ITEM_ROWS * QUADS; ++i) {
        sums[i / QUADS][i % QUADS] +=
            left[k][own_row + i / QUADS] * right[k][own_quad + i % QUADS * ITEMS_ACROSS];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#if HAS_EXTRAS
  // Four items have fetched each row.
#pragma unroll
  for (int i = 0; i < LEFT_FETCHES; ++i) {
    const int row = (item + i * ITEMS) / (DEPTH / 4);
    if (row < TILE_ROWS) left[item % (DEPTH / 4)][row] = squares[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ITEM_ROWS; ++i) {
    const int row = own_row + i;
    const float total = left[0][row] + left[1][row] + left[2][row] + left[3][row];
    const float gain = norm_channels == 0 ? 1.0f : rms_gain(total, norm_channels, epsilon);
#pragma unroll
    for (int quad = 0; quad < QUADS; ++quad) sums[i][quad] *= gain;
  }
#endif

#pragma unroll
  for (int i = 0; i < ITEM_ROWS * QUADS; ++i) {
    const int row = first_row + own_row + i / QUADS;
    const int column = first_column + 4 * (own_quad + i % QUADS * ITEMS_ACROSS);
    if (row >= rows || column >= out_stride) continue;
    float4 sum = sums[i / QUADS][i % QUADS];
    if (bias) {
      sum = finish_conv(sum, row / (width * height), row, column, out_stride, bias, board_bias, skip,
                        activation);
    }
    if (HAS_EXTRAS && gate) sum *= load4(gate, row * out_stride + column);
    store4(sum, result, row * out_stride + column);
  }
}
