// One reader for each format that net_file.h recognises. Each reads its stream to the end, and
// throws with the place and the cause.
#pragma once

#include "net/formats/byte_stream.h"
#include "net/formats/net_file.h"

namespace kiai::net {

Net read_native_net(ByteStream& stream);
Net read_leela_net(ByteStream& stream);  // SAI's too.
Net read_katago_net(ByteStream& stream);

// Whether one of them would be given this file. It reads only the first bytes.
bool starts_like_net(const Path& path);

}  // namespace kiai::net
