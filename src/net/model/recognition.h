// The inverse of lowering: takes a net's op list back to named layers, so that training can go on
// from it.
#pragma once

#include <map>
#include <string>

#include "net/formats/net_file.h"
#include "net/model/lowering.h"

namespace kiai::net {

// A net's provenance has encode_shape's text under this key.
inline constexpr const char* kShapeKey = "shape";

// JSON, with the kind of each block. It leaves out the norm, which an op list does not show, and
// what the codec tells.
std::string encode_shape(const NetShape& shape);

struct RecognizedNet {
  NetShape shape;      // With the default norm.
  go::BoardSize size;  // kFullBoard if the net plays on any.
  std::map<std::string, LayerWeights> layers;
};

// Takes the shape that the net's file states. Leela Zero's files and the first release's state
// none, so theirs is read off the ops. Throws, with the cause and the fix, unless
// lower_architecture can give exactly this net.
RecognizedNet recognize_architecture(const Net& net);
RecognizedNet recognize_architecture(const Net& net, const NetShape& shape);

}  // namespace kiai::net
