// Writes Leela Zero's weight files.
#pragma once

#include <string>

#include "net/formats/net_file.h"

namespace kiai::net {

// Text that reads back as the same op list, to the bit. Throws unless `net` has Leela Zero's inputs
// and layers.
std::string encode_leela_net(const Net& net);

}  // namespace kiai::net
