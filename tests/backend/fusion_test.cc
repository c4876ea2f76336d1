// Which ops are absorbed. agreement_test.cc checks the answers.
#include "backend/fusion.h"

#include <gmock/gmock.h>

#include "backend/random_graph.h"
#include "net/formats/net_file.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

std::vector<std::string_view> names_of_absorbed_ops(const net::Graph& graph) {
  const backend::Fusion fusion(graph);
  std::vector<std::string_view> names;
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    if (fusion.is_absorbed(tensor)) names.push_back(net::name_of(*graph.maker_of(tensor)));
  }
  return names;
}

TEST(Fusion, ATransformerLayerKeepsOnlyItsProductsAndAttention) {
  const net::Graph graph = net::decode_net(katago_net_file({.version = 17, .blocks = "lf"})).graph;
  EXPECT_THAT(names_of_absorbed_ops(graph),
              testing::ElementsAre("rms-norm", "rms-norm", "multiply"));
}

TEST(Fusion, OpsWhoseResultsAreNeededStay) {
  EXPECT_THAT(names_of_absorbed_ops(graph_of_norms_and_gates()),
              testing::ElementsAre("rms-norm", "multiply", "rms-norm", "multiply"));
  EXPECT_THAT(names_of_absorbed_ops(katago_style_graph()), testing::IsEmpty());
}

}  // namespace
}  // namespace kiai::test
