// The Go Text Protocol, version 2.
#pragma once

#include <string>
#include <string_view>

#include "engine/session/session.h"
#include "protocol/gtp/connection.h"

namespace kiai::protocol {

// Gives each command exactly one reply, until `quit` or the end of the input. Throws if a reply
// cannot be sent.
void serve_gtp(engine::Session& session, GtpConnection& connection);

void serve_gtp_on_stdio(engine::Session& session);

// Returns the replies. Nothing waits for input, so an analysis ends as soon as it has started.
std::string serve_gtp(engine::Session& session, std::string_view commands);

}  // namespace kiai::protocol
