// What every program starts with. It keeps to OpenCL 1.1 and needs no extension.
//
// A tensor is a matrix with a row for each point of each board, or for each board if it is a
// vector. Rows are padded with zeros to a multiple of 16 channels. Spatial tensors and weights are
// `real`, which is half under IS_FP16; vectors and all arithmetic are always float.

#if IS_FP16
typedef half real;
#define load(from, i) vload_half(i, from)
#define load4(from, i) vload_half4(0, (from) + (i))
#define store(value, to, i) vstore_half(value, i, to)
#define store4(value, to, i) vstore_half4(value, 0, (to) + (i))
#else
typedef float real;
#define load(from, i) (from)[i]
#define load4(from, i) (*(global const float4*)((from) + (i)))
#define store(value, to, i) ((to)[i] = (value))
#define store4(value, to, i) (*(global float4*)((to) + (i)) = (value))
#endif

// Other drivers promise nothing about the accuracy of their native functions.
#if HAS_PTX
#define quick_exp native_exp
#define quick_exp2 native_exp2
#else
#define quick_exp exp
#define quick_exp2 exp2
#endif

// As net::Activation.
enum { kIdentity, kRelu, kMish, kSilu, kSigmoid };

// A NaN stays one, so that an overflow reaches the outputs and is noticed.
float4 activate(int activation, float4 x) {
  if (activation == kIdentity) return x;
  if (activation == kRelu) return x < 0.0f ? (float4)(0.0f) : x;
  if (activation == kSigmoid) return 1.0f / (1.0f + exp(-x));
  const float4 e = quick_exp(clamp(x, -80.0f, 20.0f));
  // SiLU's e / (e + 1) and Mish's tanh(log(1 + e)) are both top / (top + 2).
  const float4 top = e * (activation == kSilu ? (float4)(2.0f) : e + 2.0f);
  return (x < -80.0f ? (float4)(-80.0f) : x) * (top / (top + 2.0f));
}

// 1 over the root mean square. An infinite sum would give zero, which would hide the overflow.
float rms_gain(float squares, int count, float epsilon) {
  return isinf(squares) ? NAN : rsqrt(squares / (float)count + epsilon);
}

// Of four channels from `first` on. After a sigmoid, the padding channels are not zero.
float sum_of_squares(float4 x, int first, int channels) {
  x = (int4)(0, 1, 2, 3) + first < channels ? x : (float4)(0.0f);
  return dot(x, x);
}

// The row that a tap of the kernel reads for `row`, or -1 off the board.
int row_under_tap(int row, int tap, int side, int width, int height) {
  if (side == 1) return row;
  const int dx = tap % side - side / 2;
  const int dy = tap / side - side / 2;
  const int x = row % width + dx;
  const int y = row / width % height + dy;
  return x >= 0 && x < width && y >= 0 && y < height ? row + dy * width + dx : -1;
}

// Ends a convolution for four channels of one point. `board_bias` and `skip` may be null.
float4 finish_conv(float4 sum, int board, int row, int channel, int stride, global const float* bias,
                   global const float* board_bias, global const real* skip, int activation) {
  sum += vload4(0, bias + channel);
  if (board_bias) sum += vload4(0, board_bias + board * stride + channel);
  if (skip) sum += load4(skip, row * stride + channel);
  return activate(activation, sum);
}
