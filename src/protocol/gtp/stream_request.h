// The arguments that lz-analyze, kata-analyze and their genmove forms share.
#pragma once

#include "protocol/gtp/call.h"
#include "protocol/gtp/reports.h"

namespace kiai::protocol {

struct StreamRequest {
  engine::SearchRequest search;  // With the watcher's interval and options set.
  InfoFormat format;
};

// [COLOR] [CENTISECONDS] [KEY VALUE...]...
StreamRequest parse_stream_request(const GtpCall& call, bool is_katago);

}  // namespace kiai::protocol
