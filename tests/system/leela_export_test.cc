#include <gmock/gmock.h>

#include "net/lowering.h"
#include "net/net_file.h"
#include "support/program.h"

namespace kiai::test {
namespace {

TEST(LeelaExport, ConvertWritesLeelaZerosFormatIfTheNetFitsIt) {
  const ScratchDirectory directory;
  const Path input = directory.path() / "net.safetensors";
  const Path output = directory.path() / "weights.txt";
  const Exit refusal = run({"net", "convert", "builtin", output, "--format", "leela-zero"});
  EXPECT_EQ(refusal.status, 1);
  EXPECT_THAT(refusal.err, testing::HasSubstr("--architecture leela-zero"));

  const NetShape shape{1, 8, NetShape::Family::kLeelaZero};
  const Net net{random_net(shape, 1, {5, 5}), {}, codec_of(shape, {5, 5})};
  write_file_atomically(input, encode_net(net));
  ASSERT_EQ(run({"net", "convert", input, output, "--format", "leela-zero"}).status, 0);
  EXPECT_THAT(content_of(output), testing::StartsWith("1\n"));
  EXPECT_TRUE(read_net(output).graph == net.graph);
}

}  // namespace
}  // namespace kiai::test
