#include "http/client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <optional>
#include <utility>
#include <vector>

#include "http/certificate.h"
#include "http/curl_handle.h"

namespace kiai::http {
namespace {

constexpr std::size_t kMaxAnswerBytes = 4 << 20;

std::optional<std::string> part_of_url(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList headers_of(const HttpCall& call) {
  // Without a value, it stops libcurl from asking for leave before it sends a large body.
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  if (!call.body.empty()) list = curl_slist_append(list, "Content-Type: application/octet-stream");
  for (const auto& [name, value] : call.headers) {
    list = curl_slist_append(list, fmt::format("{}: {}", name, value).c_str());
  }
  return {list, curl_slist_free_all};
}

}  // namespace

ServerAddress ServerAddress::parse(std::string_view url, std::string pin) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) { return part_of_url(parsed.get(), which); };
  const bool is_url =
      url.find('\0') == std::string_view::npos &&
      curl_url_set(parsed.get(), CURLUPART_URL, std::string(url).c_str(), 0) == CURLUE_OK;
  const std::string scheme = part(CURLUPART_SCHEME).value_or("");
  if (!is_url || (scheme != "http" && scheme != "https") || part(CURLUPART_USER) ||
      part(CURLUPART_ZONEID) || part(CURLUPART_QUERY) || part(CURLUPART_FRAGMENT)) {
    throw UsageError("an address must look like https://go.example.org:8362/");
  }
  ServerAddress address{.has_tls = scheme == "https",
                        .authority = part(CURLUPART_HOST).value_or(""),
                        .prefix = part(CURLUPART_PATH).value_or("/"),
                        .pin = std::move(pin)};
  if (const std::optional<std::string> port = part(CURLUPART_PORT))
    address.authority += ':' + *port;
  if (!address.prefix.ends_with('/')) address.prefix += '/';
  return address;
}

std::string ServerAddress::url() const {
  return fmt::format("http{}://{}{}", has_tls ? "s" : "", authority, prefix);
}

HttpClient::HttpClient(ServerAddress server)
    : server_(std::move(server)), curl_(std::make_unique<CurlHandle>()) {}

HttpClient::~HttpClient() = default;

// An invite pins a whole certificate, but libcurl can only pin a public key. So one connection, on
// which no request is sent, fetches the certificate. If that has the invite's hash, libcurl then
// requires its key of every connection. This works with any of libcurl's TLS libraries.
std::string HttpClient::fetch_pinned_key() const {
  CurlHandle probe;
  probe.start(server_.url());
  probe.avoid_proxies();
  probe.skip_root_check();
  probe.set(CURLOPT_CONNECT_ONLY, 1L);
  probe.set(CURLOPT_CERTINFO, 1L);
  if (const CURLcode code = probe.perform(); code != CURLE_OK) fail_to_reach(server_.url(), code);
  for (const std::string& pem : probe.certificates()) {
    const std::optional<CertificateHashes> hashes = hash_certificate(pem);
    if (hashes && hashes->pin == server_.pin) return "sha256//" + hashes->public_key;
  }
  fail_to_reach(server_.url(), CURLE_SSL_PINNEDPUBKEYNOTMATCH);
}

HttpAnswer HttpClient::call(const HttpCall& call) {
  curl_->start(server_.url() + call.path);
  curl_->avoid_proxies();
  if (server_.has_tls && !server_.pin.empty()) {
    if (pinned_key_.empty()) pinned_key_ = fetch_pinned_key();
    curl_->set(CURLOPT_PINNEDPUBLICKEY, pinned_key_.c_str());
    curl_->skip_root_check();
  }
  const HeaderList headers = headers_of(call);
  curl_->set(CURLOPT_HTTPHEADER, headers.get());
  if (!call.body.empty()) {
    curl_->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    curl_->set(CURLOPT_POSTFIELDS, call.body.data());
  }

  HttpAnswer answer;
  const auto receive = [&](std::string_view piece) {
    const int status = curl_->status();
    if (call.receive && status / 100 == 2) return call.receive(status, piece);
    return answer.body.append(piece).size() <= kMaxAnswerBytes;
  };
  if (const CURLcode code = curl_->perform(receive); code != CURLE_OK)
    fail_to_reach(server_.url(), code);
  answer.status = curl_->status();
  return answer;
}

}  // namespace kiai::http
