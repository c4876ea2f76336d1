// Any net as an ONNX model for one board size. docs/nets.md describes its inputs and outputs.
#pragma once

#include <string>

#include "net/net_file.h"

namespace kiai {

// Throws if the net does not play on `size`.
std::string encode_onnx_net(const Net& net, BoardSize size);

}  // namespace kiai
