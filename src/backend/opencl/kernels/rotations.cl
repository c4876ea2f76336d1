// The rotary position encoding of both attention kernels. Its table is backend/rotations.h's.

// A head's part of the table, or null if there is no table.
global const float* turns_of(global const float* rotations, int point, int width, int key_heads,
                             int key_head) {
  const int place = point / width * MAX_SIDE + point % width;
  return rotations ? rotations + (place * key_heads + key_head) * KEY_WIDTH : rotations;
}

// `turn` has the cosine and sine for each of the two pairs.
float4 rotate_pairs(float4 x, float4 turn) {
  return x * turn.xxzz + (float4)(-x.y, x.x, -x.w, x.z) * turn.yyww;
}
