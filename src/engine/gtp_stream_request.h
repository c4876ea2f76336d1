// The arguments that lz-analyze, kata-analyze and their genmove forms share.
#pragma once

#include "engine/gtp_call.h"
#include "engine/gtp_reports.h"

namespace kiai {

struct StreamRequest {
  SearchRequest search;  // With the watcher's interval and options set.
  InfoFormat format;
};

// [COLOR] [CENTISECONDS] [KEY VALUE...]...
StreamRequest parse_stream_request(const GtpCall& call, bool is_katago);

}  // namespace kiai
