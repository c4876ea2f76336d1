// Attention for heads of KEY_WIDTH and VALUE_WIDTH. An item takes one query. Its group passes the
// keys through local memory, KEYS_AT_ONCE at a time. The softmax runs along with them, and is
// rescaled once for each STEP of keys (Dao et al. 2022, FlashAttention).

// Heads are held in runs of four channels, and the last run is padded with zeros.
#define KEY_RUNS ((KEY_WIDTH + 3) / 4)
#define VALUE_RUNS ((VALUE_WIDTH + 3) / 4)
#define STEP 8
// At most 16 KB, even for the widest heads.
#define KEYS_AT_ONCE (KEY_RUNS + VALUE_RUNS <= 32 ? 4 * STEP : STEP)

// One run of the head that starts at `head` and has `width` channels.
float4 load_run(global const real* head, int run, int width) {
  if (KEY_WIDTH % 4 == 0 && VALUE_WIDTH % 4 == 0) return load4(head, 4 * run);
  float values[4];
  for (int i = 0; i < 4; ++i) values[i] = 4 * run + i < width ? load(head, 4 * run + i) : 0.0f;
  return vload4(0, values);
}

// A run of a query or a key. `turns` is its head's part of the rotation table, or null.
float4 load_rotated(global const real* head, int run, global const float* turns) {
  const float4 x = load_run(head, run, KEY_WIDTH);
  if (!turns) return x;
  const float4 turn = 4 * run + 4 <= KEY_WIDTH ? vload4(run, turns)
                                               : (float4)(vload2(2 * run, turns), 0.0f, 0.0f);
  return rotate_pairs(x, turn);
}

// The dimensions are the point, the head and the board.
kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void attention(
    global const real* input, global real* result, int in_stride, int out_stride, int heads,
    int key_heads, global const float* rotations, int width, int points) {
  local float4 keys[KEYS_AT_ONCE][KEY_RUNS];
  local float4 values[KEYS_AT_ONCE][VALUE_RUNS];
  const int point = min((int)get_global_id(0), points - 1);
  const int head = get_global_id(1);
  const int key_head = head / (heads / key_heads);
  input += get_global_id(2) * points * in_stride;
  global const real* own_keys = input + (heads + key_head) * KEY_WIDTH;
  global const real* own_values = input + (heads + key_heads) * KEY_WIDTH + key_head * VALUE_WIDTH;

  // The logits are in units of ln 2.
  float4 query[KEY_RUNS];
#pragma unroll
  for (int run = 0; run < KEY_RUNS; ++run) {
    query[run] = load_rotated(input + point * in_stride + head * KEY_WIDTH, run,
                              turns_of(rotations, point, width, key_heads, key_head)) *
                 (M_LOG2E_F * rsqrt((float)KEY_WIDTH));
  }
  float4 sums[VALUE_RUNS];
#pragma unroll
  for (int run = 0; run < VALUE_RUNS; ++run) sums[run] = 0.0f;
  float largest = -MAXFLOAT;
  float total = 0;

  for (int first = 0; first < points; first += KEYS_AT_ONCE) {
    // The last point stands in for those past it, which get no share.
    for (int i = get_local_id(0); i < KEYS_AT_ONCE * KEY_RUNS; i += GROUP_ITEMS) {
      const int other = min(first + i / KEY_RUNS, points - 1);
      keys[i / KEY_RUNS][i % KEY_RUNS] =
          load_rotated(own_keys + other * in_stride, i % KEY_RUNS,
                       turns_of(rotations, other, width, key_heads, key_head));
    }
    for (int i = get_local_id(0); i < KEYS_AT_ONCE * VALUE_RUNS; i += GROUP_ITEMS) {
      const int other = min(first + i / VALUE_RUNS, points - 1);
      values[i / VALUE_RUNS][i % VALUE_RUNS] =
          load_run(own_values + other * in_stride, i % VALUE_RUNS, VALUE_WIDTH);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int count = min(KEYS_AT_ONCE, points - first);
    for (int step = 0; step < count; step += STEP) {
      float logits[STEP];
      float top = largest;
#pragma unroll
      for (int key = 0; key < STEP; ++key) {
        float4 products = 0.0f;
#pragma unroll
        for (int run = 0; run < KEY_RUNS; ++run) products += query[run] * keys[step + key][run];
        logits[key] = products.x + products.y + products.z + products.w;
        top = fmax(top, logits[key]);
      }
      const float kept = exp2(largest - top);
      largest = top;
      total *= kept;
#pragma unroll
      for (int run = 0; run < VALUE_RUNS; ++run) sums[run] *= kept;
#pragma unroll
      for (int key = 0; key < STEP; ++key) {
        const float share = step + key < count ? exp2(logits[key] - top) : 0.0f;
        total += share;
#pragma unroll
        for (int run = 0; run < VALUE_RUNS; ++run) sums[run] += share * values[step + key][run];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (get_global_id(0) >= points) return;
  result += (get_global_id(2) * points + point) * out_stride;
#pragma unroll
  for (int run = 0; run < VALUE_RUNS; ++run) {
    const int at = head * VALUE_WIDTH + 4 * run;
    const float4 mixed = sums[run] / total;
    if (VALUE_WIDTH % 4 == 0) {
      store4(mixed, result, at);
    } else {
      const float lanes[4] = {mixed.x, mixed.y, mixed.z, mixed.w};
      for (int i = 0; i < 4 && 4 * run + i < VALUE_WIDTH; ++i) store(lanes[i], result, at + i);
    }
  }
  for (int i = heads * VALUE_WIDTH; head == 0 && i < out_stride; ++i) store(0.0f, result, i);
}
