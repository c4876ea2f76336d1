#pragma once

#include <string>

#include "base/sha256.h"
#include "engine/named_nets.h"
#include "play/file_digests.h"

namespace kiai {

// Of a net's file, or of a built-in net, which an upgrade of kiai may replace.
inline FileDigests digest_of_named_net(const std::string& name, BoardSize board) {
  if (!is_built_in_net(name)) return digest_of_path(name);
  return {{name, to_hex(sha256(encode_net(load_named_net(name, board))))}};
}

}  // namespace kiai
