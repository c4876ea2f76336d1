#include <gmock/gmock.h>

#include "net/formats/net_file.h"
#include "net/model/lowering.h"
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

  const net::NetShape shape{1, 8, net::NetShape::Family::kLeelaZero};
  const net::Net net{net::random_net(shape, 1, {5, 5}), {}, net::codec_of(shape, {5, 5})};
  write_file_atomically(input, net::encode_net(net));
  ASSERT_EQ(run({"net", "convert", input, output, "--format", "leela-zero"}).status, 0);
  EXPECT_THAT(content_of(output), testing::StartsWith("1\n"));
  EXPECT_TRUE(net::read_net(output).graph == net.graph);
}

}  // namespace
}  // namespace kiai::test
