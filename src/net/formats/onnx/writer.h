// Any net as an ONNX model for one board size. docs/nets.md describes its inputs and outputs.
#pragma once

#include <string>

#include "net/formats/net_file.h"

namespace kiai::net {

// Throws if the net does not play on `size`.
std::string encode_onnx_net(const Net& net, go::BoardSize size);

}  // namespace kiai::net
