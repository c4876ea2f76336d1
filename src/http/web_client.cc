#include "http/web_client.h"

#include <fmt/format.h>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "http/curl_handle.h"

namespace kiai::http {
namespace {

constexpr long kMostRedirects = 5;
constexpr long kLeastBytesASecond = 500;  // A net would take a day.

// Where a successful reply's body lies in the file. Status 206 comes with "bytes FIRST-LAST/SIZE",
// in which the size may be `*` (RFC 9110, section 14.4). Empty if that is malformed.
std::optional<FilePiece> place_of_body(const CurlHandle& curl) {
  if (curl.status() == 200) {
    return FilePiece{.file_bytes = parse_number<std::int64_t>(curl.header("Content-Length"))};
  }
  constexpr std::string_view kUnit = "bytes ";
  const std::string range = to_lower(curl.header("Content-Range"));
  if (!range.starts_with(kUnit)) return std::nullopt;
  const auto first =
      parse_number<std::int64_t>(range.substr(kUnit.size(), range.find('-') - kUnit.size()));
  if (!first) return std::nullopt;
  return FilePiece{.offset = *first,
                   .file_bytes = parse_number<std::int64_t>(range.substr(range.find('/') + 1))};
}

bool has_file(int status) { return status == 200 || status == 206; }

[[noreturn]] void fail_with_status(std::string_view url, int status) {
  if (status == 429) {
    throw Unavailable(fmt::format("{} has had too many requests; wait a while", url));
  }
  const std::string cause = fmt::format("{} answers with status {}", url, status);
  if (status == 408 || status >= 500) throw Unavailable(cause);
  throw Error(cause);
}

}  // namespace

WebClient::WebClient(int patience_seconds)
    : curl_(std::make_unique<CurlHandle>()), patience_seconds_(patience_seconds) {}

WebClient::~WebClient() = default;

bool WebClient::get(const std::string& url, std::int64_t first_byte,
                    const std::function<bool(const FilePiece&)>& receive) {
  curl_->start(url);
  curl_->set(CURLOPT_USERAGENT, "kiai/" KIAI_VERSION);
  curl_->set(CURLOPT_FOLLOWLOCATION, 1L);
  curl_->set(CURLOPT_MAXREDIRS, kMostRedirects);
  curl_->set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("http:") ? "http,https" : "https");
  curl_->set(CURLOPT_LOW_SPEED_LIMIT, kLeastBytesASecond);
  curl_->set(CURLOPT_LOW_SPEED_TIME, long{patience_seconds_});
  if (first_byte > 0) curl_->set(CURLOPT_RANGE, fmt::format("{}-", first_byte).c_str());

  const std::string shown = printable(url);
  std::optional<FilePiece> piece;
  bool was_stopped = false;
  const CURLcode code = curl_->perform([&](std::string_view bytes) {
    if (!has_file(curl_->status())) return false;
    if (!piece) piece = place_of_body(*curl_);
    if (!piece) throw Error(fmt::format("{} sends a part of a file, but not which", shown));
    piece->bytes = bytes;
    was_stopped = !receive(*piece);
    if (!was_stopped) piece->offset += std::ssize(bytes);
    return !was_stopped;
  });

  const int status = curl_->status();
  if (status == 404 || status == 410) return false;
  if (code == CURLE_TOO_MANY_REDIRECTS) throw Error(fmt::format("{} redirects without end", shown));
  if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT) {
    throw Error(fmt::format("{} leads to an address that is unsafe or malformed", shown));
  }
  const bool has_final_status = code == CURLE_OK || code == CURLE_WRITE_ERROR || status >= 400;
  if (has_final_status && !has_file(status)) fail_with_status(shown, status);
  if (code != CURLE_OK && !was_stopped) fail_to_reach(shown, code);
  return true;
}

}  // namespace kiai::http
