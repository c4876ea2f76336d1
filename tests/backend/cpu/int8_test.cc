// The CPU's 8-bit kernels against a plain sum. Those that this processor lacks run in imitation.
#include <gmock/gmock.h>

#include <cstring>

#include "backend/cpu/cpu_backend.h"
#include "backend/cpu/imitated_amx.h"
#include "backend/cpu/int8/vector_product.h"
#include "backend/cpu/int8_conv.h"
#include "backend/measure/calibration.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

using namespace backend;

using cpu::Int8Kernels;
using cpu::Int8Product;

int as_read(std::int8_t byte, int zero_point) {
  return zero_point == 0 ? byte : static_cast<std::uint8_t>(byte);
}

template <int ZeroPoint>
void multiply_plainly(const Int8Product& p) {
  const int depth = 9 * p.depth;
  std::vector<int> patch(depth);
  for (int row = 0; row < p.rows; ++row) {
    for (int k = 0; k < depth; ++k) {
      const int tap = k / p.depth;
      const int point = row + tap / 3 * p.pitch + tap % 3;
      patch[k] = as_read(p.strip[point * p.strip_stride + k % p.depth], ZeroPoint);
    }
    const int* inputs = patch.data();
    for (int column = 0; column < p.columns; ++column) {
      const std::int8_t* weights = p.weights + column / 16 * depth * 16 + column % 16 * 4;
      int sum = p.offsets[column];
      for (int k = 0; k < depth; ++k) sum += inputs[k] * weights[(k >> 2) * 64 + (k & 3)];
      p.sums[row * p.columns + column] = sum;
    }
  }
}

template <int Lanes, int Rows, int Vectors, int ZeroPoint>
struct ImitatedUnit {
  struct Vector {
    std::int32_t lanes[Lanes];
  };
  static constexpr int kLanes = Lanes;
  static constexpr int kRows = Rows;
  static constexpr int kVectors = Vectors;

  static Vector load(const void* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(Vector sums, std::int32_t* to) { std::memcpy(to, &sums, sizeof sums); }
  static Vector add_products(Vector sums, std::int32_t quad, Vector weights) {
    for (int shift = 0; shift < 32; shift += 8) {
      const int input = as_read(static_cast<std::int8_t>(quad >> shift), ZeroPoint);
      for (int lane = 0; lane < Lanes; ++lane) {
        sums.lanes[lane] += input * static_cast<std::int8_t>(weights.lanes[lane] >> shift);
      }
    }
    return sums;
  }
};

constexpr Int8Kernels kPlainSigned{"plain", 0, multiply_plainly<0>};
constexpr Int8Kernels kPlainUnsigned{"plain unsigned", 128, multiply_plainly<128>};

void expect_exact_sums(const Int8Kernels& kernels) {
  Random random(1);
  for (const auto [rows, depth, columns] : {std::array{32, 32, 32}, {64, 64, 32}, {32, 96, 64}}) {
    constexpr int kPitch = 6;
    const int stride = depth + 64;
    std::vector<std::int8_t> strip((rows + 2 * kPitch + 2) * stride);
    std::vector<std::int8_t> weights(9 * depth * columns);
    std::vector<std::int32_t> offsets(columns);
    for (auto* bytes : {&strip, &weights}) {
      for (std::int8_t& byte : *bytes) byte = static_cast<std::int8_t>(random.next());
    }
    for (std::int32_t& offset : offsets) offset = kernels.zero_point * random.below(1000);
    const auto sums_by = [&, rows = rows, depth = depth, columns = columns](const Int8Kernels& by) {
      std::vector<std::int32_t> sums(rows * columns, -1);
      by.multiply({strip.data(), stride, kPitch, weights.data(), offsets.data(), sums.data(), rows,
                   depth, columns});
      return sums;
    };
    EXPECT_TRUE(sums_by(kernels) ==
                sums_by(kernels.zero_point == 0 ? kPlainSigned : kPlainUnsigned))
        << kernels.name << ", depth " << depth;
  }
}

TEST(Int8, TheProcessorsOwnKernelsAreExact) {
  if (cpu::usable_int8_kernels().empty()) GTEST_SKIP() << "this processor has no 8-bit dot product";
  for (const Int8Kernels* kernels : cpu::usable_int8_kernels()) expect_exact_sums(*kernels);
}

TEST(Int8, EveryRegisterTileIsExactInImitation) {
  expect_exact_sums({"16 lanes", 128, cpu::VectorProduct<ImitatedUnit<16, 8, 2, 128>>::multiply});
  expect_exact_sums({"8 lanes", 128, cpu::VectorProduct<ImitatedUnit<8, 4, 2, 128>>::multiply});
  expect_exact_sums({"4 lanes", 0, cpu::VectorProduct<ImitatedUnit<4, 4, 4, 0>>::multiply});
}

#ifdef __x86_64__
TEST(Int8, AmxIsExactInImitation) { expect_exact_sums(cpu::kImitatedAmxKernels); }
#endif

// Two layers of different widths share one strip, and the second has a bias and a skip.
net::Graph graph_for_int8() {
  using enum net::Activation;
  RandomGraph g;
  const net::TensorId stem = g.conv(72, {.input = net::kPlanesTensor, .activation = kMish});
  const net::TensorId inner = g.conv(64, {.input = stem, .kernel = 3, .activation = kRelu});
  const net::TensorId bias = g.conv(72, {.input = net::kGlobalsTensor});
  return g.with_outputs(
      {g.conv(72, {.input = inner, .kernel = 3, .board_bias = bias, .skip = stem})});
}

TEST(Int8, ANetComesCloseToTheReferenceOnEveryVectorUnit) {
  constexpr go::BoardSize kSize{4, 3};
  const net::Graph graph = graph_for_int8();
  const std::vector<RawInput> inputs = random_inputs(graph, kSize, 2);
  const OutputRows expected =
      run(*make_backend({.kind = BackendKind::kReference}), graph, kSize, inputs);
  for (const cpu::Kernels* unit : cpu::usable_kernels()) {
    for (const Int8Kernels* int8 : {&kPlainSigned, &kPlainUnsigned}) {
      const auto backend = make_cpu_backend({.instructions = unit->name}, int8);
      RangeFinder finder(*backend, graph);
      const auto probe = backend->make_batch({kSize, finder.probe()->io(), 2});
      run(*probe, finder.probe(), inputs);
      finder.include(*probe);

      const NetHandle net = backend->load_int8(graph, finder.fit());
      const OutputRows actual = run(*backend->make_batch({kSize, net->io(), 2}), net, inputs);
      EXPECT_TRUE(rows_agree(actual, expected, 1e-2)) << unit->name << ", " << int8->name;
      EXPECT_FALSE(rows_agree(actual, expected, 1e-4)) << "it ran in fp32";
    }
  }
}

TEST(Int8, KernelsThatGiveWrongAnswersAreNotUsed) {
  constexpr Int8Kernels kFaulty{"faulty", 0, [](const Int8Product& product) {
                                  std::fill_n(product.sums, product.rows * product.columns,
                                              1 << 20);
                                }};
  const auto backend = make_cpu_backend({}, &kFaulty);
  const net::Net net{.graph = net::random_net({1, 64}, 1)};
  testing::internal::CaptureStderr();
  EXPECT_FALSE(load_calibrated(*backend, net, {{2, 2}})->is_int8());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("Using fp32"));
}

}  // namespace
}  // namespace kiai::test
