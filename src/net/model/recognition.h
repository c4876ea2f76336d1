// The inverse of lowering: finds the architecture that an op list came from.
#pragma once

#include <map>
#include <string>

#include "net/formats/net_file.h"
#include "net/model/lowering.h"

namespace kiai::net {

struct RecognizedNet {
  NetShape shape;      // With the default norm.
  go::BoardSize size;  // kFullBoard if the net plays on any.
  std::map<std::string, LayerWeights> layers;
};

// Throws, with the cause and the fix, unless lower_architecture can give exactly this net.
RecognizedNet recognize_architecture(const Net& net);

}  // namespace kiai::net
