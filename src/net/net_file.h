// kiai's own net files: the op list and provenance as metadata, the weights as tensors.
#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "net/graph.h"
#include "net/native_codec.h"
#include "net/safetensors.h"

namespace kiai {

inline constexpr std::uintmax_t kMaxNetBytes = std::uintmax_t{2} << 30;

struct Net {
  Graph graph;
  Metadata provenance;  // How it was made: recipe, games, steps.
  std::shared_ptr<const Codec> codec = native::codec();
};

std::string encode_net(const Net& net);

// Throws with the cause alone.
Net decode_net(std::string_view bytes);

// Throws with the path, the cause and the fix.
Net read_net(const Path& path);

}  // namespace kiai
