// Brings a published net into kiai's own folder.
//
// Its bytes gather in unfinished/NAME.SHA256 there, so that no failure loses them and no two
// versions of a file mix. Only a file with the right hash, which kiai has loaded, gets its name.
#pragma once

#include <cstdint>
#include <functional>

#include "base/error.h"
#include "base/io/files.h"
#include "base/stopwatch.h"
#include "download/published_net.h"
#include "http/web_client.h"

namespace kiai::download {

// The file is the published one, but this kiai cannot read it.
class UnreadableNet : public Error {
 public:
  using Error::Error;
};

struct InstallSettings {
  // Gets the bytes that are on the disk: before each request, and as more arrive. It may throw,
  // to give up.
  std::function<void(std::int64_t bytes)> on_progress = [](std::int64_t /*bytes*/) {};
  int patience_seconds = http::WebClient::kUsualPatienceSeconds;
  Seconds pause_between_tries{2};
};

// Returns its file. Nothing is downloaded if kiai or another program has it already. Waits while
// another thread or process installs the same net.
Path install(const PublishedNet& net, const InstallSettings& settings = {});

}  // namespace kiai::download
