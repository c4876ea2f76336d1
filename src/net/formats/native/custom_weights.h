// What a run stores in place of a net, when its custom model has no op list. Only that model can
// play such a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/formats/native/safetensors.h"

namespace kiai::net {

inline constexpr FileFormat kCustomWeightsFormat{"kiai-python-model", 1};

struct CustomWeights {
  Metadata provenance;
  std::string bytes;

  // Empty for a file of any other format. Throws if it is damaged.
  static std::optional<CustomWeights> decode(std::string_view file);
  std::string encode() const;
};

}  // namespace kiai::net
