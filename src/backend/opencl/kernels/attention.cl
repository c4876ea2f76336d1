// Attention for heads of KEY_WIDTH and VALUE_WIDTH. An item takes one query. Its group passes the
// keys through local memory, KEYS_AT_ONCE at a time, and the softmax is rescaled as it goes.

// Element `i` of the query or key that starts at `head`, turned for its point.
float rotated(global const real* head, int i, global const float* frequencies, int point,
              int width) {
  const float own = load(head, i);
  if (!frequencies) return own;
  const float angle = frequencies[i & ~1] * (point % width) + frequencies[i | 1] * (point / width);
  const float partner = load(head, i ^ 1);
  return own * cos(angle) + (i % 2 == 0 ? -partner : partner) * sin(angle);
}

// The dimensions are the point, the head and the board.
kernel void attention(global const real* input, global real* result, int in_stride, int out_stride,
                      int heads, int key_heads, global const float* frequencies, int width,
                      int points) {
  local float keys[KEYS_AT_ONCE][KEY_WIDTH];
  local float values[KEYS_AT_ONCE][VALUE_WIDTH];
  const int point = min((int)get_global_id(0), points - 1);
  const int head = get_global_id(1);
  const int key_head = head / (heads / key_heads);
  input += get_global_id(2) * points * in_stride;
  if (frequencies) frequencies += key_head * KEY_WIDTH;
  global const real* own_keys = input + (heads + key_head) * KEY_WIDTH;
  global const real* own_values = input + (heads + key_heads) * KEY_WIDTH + key_head * VALUE_WIDTH;

  float query[KEY_WIDTH];
  for (int i = 0; i < KEY_WIDTH; ++i) {
    query[i] = rotated(input + point * in_stride + head * KEY_WIDTH, i, frequencies, point, width) *
               rsqrt((float)KEY_WIDTH);
  }
  float sums[VALUE_WIDTH] = {0};
  float largest = -MAXFLOAT;
  float total = 0;

  for (int first = 0; first < points; first += KEYS_AT_ONCE) {
    const int count = min(KEYS_AT_ONCE, points - first);
    for (int i = get_local_id(0); i < count * KEY_WIDTH; i += GROUP_ITEMS) {
      const int other = first + i / KEY_WIDTH;
      keys[i / KEY_WIDTH][i % KEY_WIDTH] =
          rotated(own_keys + other * in_stride, i % KEY_WIDTH, frequencies, other, width);
    }
    for (int i = get_local_id(0); i < count * VALUE_WIDTH; i += GROUP_ITEMS) {
      values[i / VALUE_WIDTH][i % VALUE_WIDTH] =
          load(own_values, (first + i / VALUE_WIDTH) * in_stride + i % VALUE_WIDTH);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 0; other < count; ++other) {
      float logit = 0;
      for (int i = 0; i < KEY_WIDTH; ++i) logit += query[i] * keys[other][i];
      const float top = fmax(largest, logit);
      const float kept = exp(largest - top);
      const float share = exp(logit - top);
      largest = top;
      total = total * kept + share;
      for (int i = 0; i < VALUE_WIDTH; ++i) sums[i] = sums[i] * kept + share * values[other][i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (get_global_id(0) >= points) return;
  result += (get_global_id(2) * points + point) * out_stride;
  for (int i = 0; i < VALUE_WIDTH; ++i) store(sums[i] / total, result, head * VALUE_WIDTH + i);
  for (int i = heads * VALUE_WIDTH; head == 0 && i < out_stride; ++i) store(0.0f, result, i);
}
