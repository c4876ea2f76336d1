// The kernel of attention.cl for tensor cores, with the same arguments. KEY_WIDTH and VALUE_WIDTH
// are multiples of BLOCK. A warp takes BLOCK of its group's QUERIES. An item sees two of those, and
// a quarter of the keys for each.

#define ITEMS (QUERIES / BLOCK * WARP_ITEMS)
#define KEYS_AT_ONCE 64
#define KEY_PITCH (KEY_WIDTH + RUN)
#define VALUE_PITCH (VALUE_WIDTH + RUN)

// Copies `count` queries or keys, from the point `first` on, and rotates them on the way. The last
// point stands in for those past it.
void load_rotated(local ushort* to, global const half* head, int first, int count, int stride,
                  global const float* rotations, int key_heads, int key_head, int width,
                  int points) {
  for (int i = get_local_id(0); i < count * (KEY_WIDTH / RUN); i += ITEMS) {
    const int row = i / (KEY_WIDTH / RUN);
    const int channel = i % (KEY_WIDTH / RUN) * RUN;
    const int point = min(first + row, points - 1);
    uint4 run = *(global const uint4*)(head + point * stride + channel);
    if (rotations) {
      global const float4* turns =
          (global const float4*)(turns_of(rotations, point, width, key_heads, key_head) + channel);
      run = (uint4)(narrow4(rotate_pairs(widen4(run.lo), turns[0])),
                    narrow4(rotate_pairs(widen4(run.hi), turns[1])));
    }
    *(local uint4*)(to + row * KEY_PITCH + channel) = run;
  }
}

void start_values(local ushort* to, global const half* head, int first, int stride, int points) {
  for (int i = get_local_id(0); i < KEYS_AT_ONCE * (VALUE_WIDTH / RUN); i += ITEMS) {
    const int row = i / (VALUE_WIDTH / RUN);
    const int channel = i % (VALUE_WIDTH / RUN) * RUN;
    start_copy(to + row * VALUE_PITCH + channel,
               head + min(first + row, points - 1) * stride + channel, true);
  }
  end_set_of_copies();
}

// For a block of keys, of which `count` are on the board.
float8 logits_of(const Operand query[KEY_WIDTH / BLOCK], local const ushort* keys, int count) {
  float8 logits = 0.0f;
#pragma unroll
  for (int k = 0; k < KEY_WIDTH / BLOCK; ++k) {
    logits = multiply_add(query[k], load_right_transposed(keys + k * BLOCK, KEY_PITCH), logits);
  }
  if (count >= BLOCK) return logits;
  return (int8)(0, 1, 0, 1, 8, 9, 8, 9) + own_column() < count ? logits : (float8)(-INFINITY);
}

// From a number for each of an item's two rows to one for each of its sums.
float8 by_row(float2 pair) { return (float8)(pair.xxyy, pair.xxyy); }

// The dimensions are the group of queries, the head and the board.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void attention(
    global const half* input, global half* result, int in_stride, int out_stride, int heads,
    int key_heads, global const float* rotations, int width, int points) {
  local uint4 query_runs[QUERIES * KEY_PITCH / RUN];
  local uint4 key_runs[KEYS_AT_ONCE * KEY_PITCH / RUN];
  local uint4 value_runs[KEYS_AT_ONCE * VALUE_PITCH / RUN];
  local uint4 scratch[ITEMS];
  local ushort* queries = (local ushort*)query_runs;
  local ushort* keys = (local ushort*)key_runs;
  local ushort* values = (local ushort*)value_runs;

  const int first_query = (int)get_group_id(0) * QUERIES;
  const int head = get_group_id(1);
  const int key_head = head / (heads / key_heads);
  input += get_group_id(2) * points * in_stride;
  result += get_group_id(2) * points * out_stride + head * VALUE_WIDTH;
  global const half* own_keys = input + (heads + key_head) * KEY_WIDTH;
  global const half* own_values = input + (heads + key_heads) * KEY_WIDTH + key_head * VALUE_WIDTH;

  load_rotated(queries, input + head * KEY_WIDTH, first_query, QUERIES, in_stride, rotations,
               key_heads, key_head, width, points);
  barrier(CLK_LOCAL_MEM_FENCE);
  Operand query[KEY_WIDTH / BLOCK];
#pragma unroll
  for (int k = 0; k < KEY_WIDTH / BLOCK; ++k) {
    query[k] = load_left(queries + own_warp() * BLOCK * KEY_PITCH + k * BLOCK, KEY_PITCH);
  }
  float8 sums[VALUE_WIDTH / BLOCK];
#pragma unroll
  for (int x = 0; x < VALUE_WIDTH / BLOCK; ++x) sums[x] = 0.0f;
  const float scale = M_LOG2E_F * rsqrt((float)KEY_WIDTH);
  float2 largest = -MAXFLOAT;  // Of the logits times `scale`.
  float2 total = 0.0f;

  for (int first = 0; first < points; first += KEYS_AT_ONCE) {
    start_values(values, own_values, first, in_stride, points);
    load_rotated(keys, own_keys, first, KEYS_AT_ONCE, in_stride, rotations, key_heads, key_head,
                 width, points);
    await_copies(0);
    barrier(CLK_LOCAL_MEM_FENCE);

    float8 logits[KEYS_AT_ONCE / BLOCK];
    float4 tops = -MAXFLOAT;
#pragma unroll
    for (int i = 0; i < KEYS_AT_ONCE / BLOCK; ++i) {
      logits[i] = logits_of(query, keys + i * BLOCK * KEY_PITCH, points - first - i * BLOCK);
      tops = fmax(tops, fmax(logits[i].lo, logits[i].hi));
    }
    float2 top = fmax(largest, fmax(tops.even, tops.odd) * scale);
    top = fmax(top, swap_lanes(top, 1, scratch));
    top = fmax(top, swap_lanes(top, 2, scratch));
    const float2 kept = quick_exp2(largest - top);
    largest = top;
    total *= kept;
#pragma unroll
    for (int x = 0; x < VALUE_WIDTH / BLOCK; ++x) sums[x] *= by_row(kept);

#pragma unroll
    for (int i = 0; i < KEYS_AT_ONCE / BLOCK; ++i) {
      const float8 shares = quick_exp2(logits[i] * scale - by_row(top));
      total += shares.s02 + shares.s13 + shares.s46 + shares.s57;
      const Operand left = sums_as_left(shares, scratch);
#pragma unroll
      for (int x = 0; x < VALUE_WIDTH / BLOCK; ++x) {
        local const ushort* corner = values + i * BLOCK * VALUE_PITCH + x * BLOCK;
        sums[x] = multiply_add(left, load_right(corner, VALUE_PITCH), sums[x]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  total += swap_lanes(total, 1, scratch);
  total += swap_lanes(total, 2, scratch);
  const int point = first_query + own_warp() * BLOCK + own_row();
#pragma unroll
  for (int x = 0; x < VALUE_WIDTH / BLOCK; ++x) {
    const float8 mixed = sums[x] * by_row(1.0f / total);
    global half* own = result + point * out_stride + x * BLOCK + own_column();
    if (point < points) {
      *(global uint*)own = narrow(mixed.s01);
      *(global uint*)(own + 8) = narrow(mixed.s45);
    }
    if (point + 8 < points) {
      *(global uint*)(own + 8 * out_stride) = narrow(mixed.s23);
      *(global uint*)(own + 8 * out_stride + 8) = narrow(mixed.s67);
    }
  }
}
