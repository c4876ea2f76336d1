// What a warp of 32 items does together: products of 16x16 blocks of halves, summed in floats.
//
// Under HAS_PTX these are instructions of NVIDIA's tensor cores, from Ampere on. The other version
// does the same slowly in plain OpenCL, so that the kernels can be tested without such a card.
//
// A block of sums is a float8 in each item. Its pairs .s01, .s23, .s45 and .s67 start at
// (row, column), (row + 8, column), (row, column + 8) and (row + 8, column + 8).

#define WARP_ITEMS 32
#define BLOCK 16
// The halves that move at once. Rows in local memory are padded by one run, to spread the banks.
#define RUN 8

int own_warp() { return (int)get_local_id(0) / WARP_ITEMS; }
int own_lane() { return (int)get_local_id(0) % WARP_ITEMS; }
int own_row() { return own_lane() / 4; }
int own_column() { return own_lane() % 4 * 2; }

#if HAS_PTX

typedef uint4 Operand;

float2 widen(uint halves) {
  float low, high;
  __asm__("{.reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
          : "=f"(low), "=f"(high)
          : "r"(halves));
  return (float2)(low, high);
}

uint narrow(float2 pair) {
  uint halves;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(pair.y), "f"(pair.x));
  return halves;
}

void start_copy(local ushort* to, global const half* from, bool is_wanted) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                   :
                   : "r"((uint)(size_t)to), "l"((ulong)from), "r"(is_wanted ? 16 : 0)
                   : "memory");
}

#define end_set_of_copies() __asm__ volatile("cp.async.commit_group;" : : : "memory")
#define await_copies(sets_left) \
  __asm__ volatile("cp.async.wait_group %0;" : : "n"(sets_left) : "memory")

Operand load_left(local const ushort* corner, int pitch) {
  const uint address = (uint)(size_t)(corner + own_lane() % 16 * pitch + own_lane() / 16 * RUN);
  uint a, b, c, d;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(address)
                   : "memory");
  return (Operand)(a, b, c, d);
}

Operand load_right(local const ushort* corner, int pitch) {
  const uint address = (uint)(size_t)(corner + own_lane() % 16 * pitch + own_lane() / 16 * RUN);
  uint a, b, c, d;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "r"(address)
                   : "memory");
  return (Operand)(a, b, c, d);
}

Operand load_right_transposed(local const ushort* corner, int pitch) {
  return load_left(corner, pitch).xzyw;
}

float4 multiply_add_half_block(Operand left, uint2 right, float4 sums) {
  float a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(a), "+f"(b), "+f"(c), "+f"(d)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
  return (float4)(a, b, c, d);
}

float8 multiply_add(Operand left, Operand right, float8 sums) {
  return (float8)(multiply_add_half_block(left, right.lo, sums.lo),
                  multiply_add_half_block(left, right.hi, sums.hi));
}

Operand sums_as_left(float8 sums, local uint4* scratch) {
  return (Operand)(narrow(sums.s01), narrow(sums.s23), narrow(sums.s45), narrow(sums.s67));
}

float2 swap_lanes(float2 own, int mask, local uint4* scratch) {
  float x, y;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(x) : "f"(own.x), "r"(mask));
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(y) : "f"(own.y), "r"(mask));
  return (float2)(x, y);
}

#else

typedef struct {
  local const half* corner;
  int down, across;
} Operand;

float2 widen(uint halves) { return vload_half2(0, (const half*)&halves); }

uint narrow(float2 pair) {
  uint halves;
  vstore_half2(pair, 0, (half*)&halves);
  return halves;
}

// Of one run, or of zeros if it is not wanted. It may go on until await_copies.
void start_copy(local ushort* to, global const half* from, bool is_wanted) {
  *(local uint4*)to = is_wanted ? *(global const uint4*)from : (uint4)(0);
}

#define end_set_of_copies()
#define await_copies(sets_left)

Operand load_left(local const ushort* corner, int pitch) {
  const Operand block = {(local const half*)corner, pitch, 1};
  return block;
}

Operand load_right(local const ushort* corner, int pitch) { return load_left(corner, pitch); }

Operand load_right_transposed(local const ushort* corner, int pitch) {
  const Operand block = {(local const half*)corner, 1, pitch};
  return block;
}

float8 multiply_add(Operand left, Operand right, float8 sums) {
  float own[8];
  vstore8(sums, 0, own);
#pragma unroll 1
  for (int i = 0; i < 8 * BLOCK; ++i) {
    const int row = own_row() + i / 2 % 2 * 8;
    const int column = own_column() + i % 2 + i / 4 % 2 * 8;
    own[i % 8] += vload_half(row * left.down + i / 8 * left.across, left.corner) *
                  vload_half(i / 8 * right.down + column * right.across, right.corner);
  }
  return vload8(0, own);
}

// The whole group must call these two together. `scratch` has an element for each of its items.
Operand sums_as_left(float8 sums, local uint4* scratch) {
  local ushort* block = (local ushort*)(scratch + own_warp() * WARP_ITEMS);
  local half* own = (local half*)(block + own_row() * BLOCK + own_column());
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore_half2(sums.s01, 0, own);
  vstore_half2(sums.s23, 0, own + 8 * BLOCK);
  vstore_half2(sums.s45, 0, own + 8);
  vstore_half2(sums.s67, 0, own + 8 * BLOCK + 8);
  barrier(CLK_LOCAL_MEM_FENCE);
  return load_left(block, BLOCK);
}

float2 swap_lanes(float2 own, int mask, local uint4* scratch) {
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[get_local_id(0)].lo = as_uint2(own);
  barrier(CLK_LOCAL_MEM_FENCE);
  return as_float2(scratch[get_local_id(0) ^ mask].lo);
}

#endif

float4 widen4(uint2 halves) { return (float4)(widen(halves.x), widen(halves.y)); }
uint2 narrow4(float4 values) { return (uint2)(narrow(values.lo), narrow(values.hi)); }
