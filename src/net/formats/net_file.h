// Net files. kiai's, Leela Zero's, SAI's and KataGo's are read, gzipped or not, and told apart by
// their content. kiai's are written here, and Leela Zero's in leela/writer.h.
#pragma once

#include <string>
#include <string_view>

#include "base/io/files.h"
#include "net/formats/native/safetensors.h"
#include "net/graph/graph.h"
#include "net/inputs/native_codec.h"

namespace kiai::net {

// The limit for a net's file, both before and after it is unzipped.
inline constexpr std::uintmax_t kMaxNetBytes = std::uintmax_t{2} << 30;

inline constexpr FileFormat kNetFormat{"kiai-net", 3};

struct Net {
  Graph graph;
  // How it was made: recipe, shape, games, steps. A net from elsewhere has `source`,
  // `source_version` and, if its file names it, `source_name`.
  Metadata provenance;
  std::shared_ptr<const Codec> codec = native::codec();
};

std::string encode_net(const Net& net);

// Throws with the place and the cause.
Net decode_net(std::string_view bytes);

// Throws with the path and the fix too.
Net read_net(const Path& path);

}  // namespace kiai::net
