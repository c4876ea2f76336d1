// The Go Text Protocol, version 2: lines in, replies out.
#pragma once

#include <cstddef>
#include <iosfwd>

#include "engine/session.h"

namespace kiai {

// Without comments and leading spaces. A longer command is refused.
inline constexpr std::size_t kMaxGtpLineBytes = 16 << 10;

// Gives each command exactly one reply, until `quit`, the end of `in` or a failure of `out`.
void serve_gtp(Session& session, std::istream& in, std::ostream& out);

}  // namespace kiai
