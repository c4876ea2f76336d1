// The kernel of product.cl for tensor cores, with the same arguments. Each warp keeps a part of
// WARP_ROWS by WARP_COLUMNS of the tile, while later steps of depth are copied into local memory.

#define DEPTH 32
#define WARP_ROWS (8 * ITEM_ROWS)
#define WARP_COLUMNS (4 * ITEM_COLUMNS)
#define WARPS_ACROSS (TILE_COLUMNS / WARP_COLUMNS)
#define ITEMS (WARP_ITEMS * WARPS_ACROSS * (TILE_ROWS / WARP_ROWS))
#define BLOCKS_DOWN (WARP_ROWS / BLOCK)
#define BLOCKS_ACROSS (WARP_COLUMNS / BLOCK)

// A stage holds one step of both operands. NVIDIA's OpenCL allows a group 48 KB.
#define LEFT_PITCH (DEPTH + RUN)
#define RIGHT_PITCH (TILE_COLUMNS + RUN)
#define LEFT_HALVES (TILE_ROWS * LEFT_PITCH)
#define STAGE_HALVES (LEFT_HALVES + DEPTH * RIGHT_PITCH)
#define STAGES (3 * 2 * STAGE_HALVES < 47 * 1024 ? 3 : 2)

// At the end, a warp passes its sums through local memory, in slabs of BLOCK rows. Each item then
// has four adjacent channels, of SLAB_PASSES rows.
#define SLAB_PITCH (WARP_COLUMNS + 8)
#define ROWS_A_PASS (WARP_ITEMS / (WARP_COLUMNS / 4))
#define SLAB_PASSES (BLOCK / ROWS_A_PASS)

#if ITEMS < TILE_ROWS || ITEMS / WARP_ITEMS * BLOCK * SLAB_PITCH * 2 > STAGES * STAGE_HALVES
#error The tile needs an item for each row, and room for its slabs.
#endif

void start_left(local ushort* stage, global const half* input, int step, int rows, int in_stride,
                int side, int width, int height) {
  const int item = get_local_id(0);
  const int k = item % (DEPTH / RUN) * RUN;
  const int tap = side == 1 ? 0 : (step + k) / in_stride;
#pragma unroll
  for (int i = 0; i < TILE_ROWS; i += ITEMS / (DEPTH / RUN)) {
    const int own = i + item / (DEPTH / RUN);
    const int row = (int)get_group_id(1) * TILE_ROWS + own;
    const int source = row_under_tap(row, tap, side, width, height);
    const bool is_wanted = row < rows && source >= 0 && step + k < side * side * in_stride;
    start_copy(stage + own * LEFT_PITCH + k,
               input + (is_wanted ? (source - tap) * in_stride + step + k : 0), is_wanted);
  }
}

void start_right(local ushort* stage, global const half* weights, int step, int depth,
                 int out_stride) {
  const int item = get_local_id(0);
  const int own = item % (TILE_COLUMNS / RUN) * RUN;
  const int column = (int)get_group_id(0) * TILE_COLUMNS + own;
#pragma unroll
  for (int i = 0; i < DEPTH; i += ITEMS / (TILE_COLUMNS / RUN)) {
    const int k = i + item / (TILE_COLUMNS / RUN);
    const bool is_wanted = step + k < depth && column < out_stride;
    start_copy(stage + LEFT_HALVES + k * RIGHT_PITCH + own,
               weights + (is_wanted ? (step + k) * out_stride + column : 0), is_wanted);
  }
}

void multiply_stage(local const ushort* left, local const ushort* right,
                    float8 sums[BLOCKS_DOWN][BLOCKS_ACROSS]) {
#pragma unroll
  for (int k = 0; k < DEPTH; k += BLOCK) {
    Operand rights[BLOCKS_ACROSS];
#pragma unroll
    for (int x = 0; x < BLOCKS_ACROSS; ++x) {
      rights[x] = load_right(right + k * RIGHT_PITCH + x * BLOCK, RIGHT_PITCH);
    }
#pragma unroll
    for (int y = 0; y < BLOCKS_DOWN; ++y) {
      const Operand block = load_left(left + y * BLOCK * LEFT_PITCH + k, LEFT_PITCH);
#pragma unroll
      for (int x = 0; x < BLOCKS_ACROSS; ++x) {
        sums[y][x] = multiply_add(block, rights[x], sums[y][x]);
      }
    }
  }
}

// Of the first `channels` of a row in a stage.
float squares_in_step(local const ushort* row, int channels) {
  float squares = 0;
  if (channels < DEPTH) {
    for (int k = 0; k < channels; k += 4) {
      squares += sum_of_squares(widen4(*(local const uint2*)(row + k)), k, channels);
    }
    return squares;
  }
#pragma unroll
  for (int k = 0; k < DEPTH; k += RUN) {
    const uint4 run = *(local const uint4*)(row + k);
    squares += dot(widen4(run.lo), widen4(run.lo)) + dot(widen4(run.hi), widen4(run.hi));
  }
  return squares;
}

void write_slab(local float* slab, const float8 sums[BLOCKS_ACROSS]) {
  local float2* own = (local float2*)(slab + own_row() * SLAB_PITCH + own_column());
#pragma unroll
  for (int x = 0; x < BLOCKS_ACROSS; ++x) {
    own[x * BLOCK / 2] = sums[x].s01;
    own[(x * BLOCK + 8 * SLAB_PITCH) / 2] = sums[x].s23;
    own[(x * BLOCK + 8) / 2] = sums[x].s45;
    own[(x * BLOCK + 8 * SLAB_PITCH + 8) / 2] = sums[x].s67;
  }
}

// All of an item's part of a slab is asked for at once, so that it waits for memory only once.
void fetch_slab(uint2 parts[SLAB_PASSES], global const half* tensor, int row, int column, int rows,
                int stride) {
#pragma unroll
  for (int i = 0; i < SLAB_PASSES; ++i) {
    const int at = min(row + i * ROWS_A_PASS, rows - 1) * stride + min(column, stride - 4);
    parts[i] = tensor ? *(global const uint2*)(tensor + at) : (uint2)(0);
  }
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void product(
    global const half* input, global const half* weights, global half* result, int rows,
    int in_stride, int out_stride, int side, int width, int height, global const float* bias,
    global const float* board_bias, global const half* skip, int activation, int norm_channels,
    float epsilon, global const half* gate) {
  local uint4 memory[STAGES * STAGE_HALVES / RUN];
  local float gains[TILE_ROWS];
  local ushort* stages = (local ushort*)memory;

  const int item = get_local_id(0);
  const int warp_row = own_warp() / WARPS_ACROSS * WARP_ROWS;
  const int warp_column = own_warp() % WARPS_ACROSS * WARP_COLUMNS;
  const int depth = side * side * in_stride;
  input += get_group_id(2) * rows * in_stride;
  weights += get_group_id(2) * in_stride * out_stride;
  result += get_group_id(2) * rows * out_stride;

  float8 sums[BLOCKS_DOWN][BLOCKS_ACROSS];
#pragma unroll
  for (int i = 0; i < BLOCKS_DOWN * BLOCKS_ACROSS; ++i) {
    sums[i / BLOCKS_ACROSS][i % BLOCKS_ACROSS] = 0.0f;
  }
  float squares = 0;

  // The first turns only start copies. The stage after the one being filled is the oldest.
  int filling = 0;
  for (int step = (1 - STAGES) * DEPTH; step < depth; step += DEPTH) {
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    const int ahead = step + (STAGES - 1) * DEPTH;
    if (ahead < depth) {
      local ushort* stage = stages + filling * STAGE_HALVES;
      start_left(stage, input, ahead, rows, in_stride, side, width, height);
      start_right(stage, weights, ahead, depth, out_stride);
    }
    end_set_of_copies();
    filling = filling == STAGES - 1 ? 0 : filling + 1;
    if (step >= 0) {
      local const ushort* stage = stages + filling * STAGE_HALVES;
      multiply_stage(stage + warp_row * LEFT_PITCH, stage + LEFT_HALVES + warp_column, sums);
      if (HAS_EXTRAS && item < TILE_ROWS) {
        squares += squares_in_step(stage + item * LEFT_PITCH, norm_channels - step);
      }
    }
  }
  if (HAS_EXTRAS && item < TILE_ROWS) {
    gains[item] = norm_channels == 0 ? 1.0f : rms_gain(squares, norm_channels, epsilon);
  }

  local float* slab = (local float*)memory + own_warp() * BLOCK * SLAB_PITCH;
  const int slab_row = own_lane() / (WARP_COLUMNS / 4);
  const int slab_column = own_lane() % (WARP_COLUMNS / 4) * 4;
  const int column = (int)get_group_id(0) * TILE_COLUMNS + warp_column + slab_column;
  const float4 own_bias = bias && column < out_stride ? vload4(0, bias + column) : (float4)(0.0f);
#pragma unroll
  for (int y = 0; y < BLOCKS_DOWN; ++y) {
    const int tile_row = warp_row + y * BLOCK + slab_row;
    const int first_row = (int)get_group_id(1) * TILE_ROWS + tile_row;
    uint2 skips[SLAB_PASSES], gates[SLAB_PASSES];
    fetch_slab(skips, skip, first_row, column, rows, out_stride);
    if (HAS_EXTRAS) fetch_slab(gates, gate, first_row, column, rows, out_stride);
    barrier(CLK_LOCAL_MEM_FENCE);
    write_slab(slab, sums[y]);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SLAB_PASSES; ++i) {
      const int row = first_row + i * ROWS_A_PASS;
      if (row >= rows || column >= out_stride) continue;
      float4 sum = *(local float4*)(slab + (slab_row + i * ROWS_A_PASS) * SLAB_PITCH + slab_column);
      if (HAS_EXTRAS) sum *= gains[tile_row + i * ROWS_A_PASS];
      if (board_bias) sum += vload4(0, board_bias + row / (width * height) * out_stride + column);
      sum = activate(activation, sum + own_bias + widen4(skips[i]));
      if (HAS_EXTRAS && gate) sum *= widen4(gates[i]);
      *(global uint2*)(result + row * out_stride + column) = narrow4(sum);
    }
  }
}
