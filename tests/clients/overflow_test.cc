// No command plays on with a net whose outputs overflow.
#include <gmock/gmock.h>

#include "net/model/named_nets.h"
#include "support/foreign_nets.h"
#include "support/program.h"

namespace kiai::test {
namespace {

// Every weight is finite, but the first output, which has the policy, is not.
net::Net with_overflowing_policy(net::Net net) {
  net::Graph graph(net.graph.shape(net::kPlanesTensor).channels, net.graph.io_shape().globals);
  for (net::Op op : net.graph.ops()) {
    if (graph.tensor_count() == net.graph.outputs().front()) {
      std::ranges::fill(std::get<net::Conv>(op).weights, 3e38F);
      std::ranges::fill(std::get<net::Conv>(op).bias, 3e38F);
    }
    graph.add(std::move(op));
  }
  for (const net::TensorId output : net.graph.outputs()) graph.add_output(output);
  net.graph = std::move(graph);
  return net;
}

TEST(OverflowingNet, OfAnyFamilyGivesAnErrorAndNoMove) {
  const ScratchDirectory scratch;
  const Path file = scratch.path() / "net.safetensors";
  const auto names_it = testing::HasSubstr("outputs overflow");
  for (const net::Net& net : {net::load_named_net("random:1x8"), net::decode_net(leela_net_file()),
                              net::decode_net(katago_net_file())}) {
    write_file_atomically(file, net::encode_net(with_overflowing_policy(net)));
    const Exit gtp = run({"gtp", "--net", file, "--backend", "cpu", "--size", "9", "--visits", "2"},
                         "genmove b\n");
    EXPECT_THAT(gtp.out + gtp.err, names_it);
    EXPECT_THAT(gtp.out, testing::Not(testing::HasSubstr("= ")));
    const Exit analysis = run(
        {"analysis", "--net", file, "--backend", "cpu"},
        R"({"id":"a","moves":[],"rules":"chinese","boardXSize":9,"boardYSize":9,"maxVisits":2})");
    EXPECT_THAT(analysis.out + analysis.err, names_it);
    const Exit match =
        run({"match", file, file, "--backend", "cpu", "--size", "9", "--games", "1"});
    EXPECT_EQ(match.status, 1);
    EXPECT_THAT(match.err, names_it);
  }
}

}  // namespace
}  // namespace kiai::test
