#pragma once

#include <string>

#include "base/io/sha256.h"
#include "match/file_digests.h"
#include "net/model/named_nets.h"

namespace kiai::match {

// Of a net's file, or of a built-in net, which an upgrade of kiai may replace.
inline FileDigests digest_of_named_net(const std::string& name, go::BoardSize board) {
  if (!net::is_built_in_net(name)) return digest_of_path(name);
  return {{name, to_hex(fingerprint(net::encode_net(net::load_named_net(name, board))))}};
}

}  // namespace kiai::match
