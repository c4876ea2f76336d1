// Finds the codec that a net file names.
#pragma once

#include <memory>
#include <string_view>

#include "net/inputs/codec.h"

namespace kiai::net {

// The inverse of Codec::name(). Throws at any other text.
std::shared_ptr<const Codec> make_codec(std::string_view name);

}  // namespace kiai::net
