// Fetches files from public sites, as a browser would: it follows redirects, though never from
// HTTPS to HTTP, and uses the proxy that the environment names. It inflates nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "http/client.h"

namespace kiai::http {

struct FilePiece {
  std::string_view bytes;
  std::int64_t offset = 0;                 // In the file.
  std::optional<std::int64_t> file_bytes;  // The whole file's size, if the server says it.
};

// Keeps its connections open between calls. One thread at a time.
class WebClient {
 public:
  static constexpr int kUsualPatienceSeconds = 30;

  // A transfer ends once almost nothing has come for `patience_seconds`.
  explicit WebClient(int patience_seconds = kUsualPatienceSeconds);
  ~WebClient();

  // Asks for the file from `first_byte` on, but a server may start anywhere. `receive` ends the
  // transfer by returning false or by throwing. Returns false if there is no such file. Throws
  // Unavailable if another try may work, and else Error.
  bool get(const std::string& url, std::int64_t first_byte,
           const std::function<bool(const FilePiece&)>& receive);

 private:
  std::unique_ptr<CurlHandle> curl_;
  int patience_seconds_;
};

}  // namespace kiai::http
