#include "http/client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "http/certificate.h"

namespace kiai::http {
namespace {

constexpr std::size_t kMaxAnswerBytes = 4 << 20;
constexpr long kConnectSeconds = 10;  // With the name's look-up and the TLS handshake.
constexpr long kSilenceSeconds = 15;

std::optional<std::string> part_of_url(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

[[noreturn]] void fail_to_reach(const ServerAddress& server, CURLcode code) {
  const char* cause = "the connection broke off";
  if (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
      code == CURLE_OPERATION_TIMEDOUT) {
    cause = "it does not answer";
  } else if (code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PEER_FAILED_VERIFICATION ||
             code == CURLE_SSL_PINNEDPUBKEYNOTMATCH) {
    cause = "TLS failed, or its certificate is not the expected one";
  } else if (code == CURLE_SSL_CACERT_BADFILE) {
    cause = "TLS needs this system's root certificates; name their file in SSL_CERT_FILE";
  }
  throw Unavailable(fmt::format("cannot reach {}: {}", server.url(), cause));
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

using PieceReceiver = std::function<bool(std::string_view piece)>;

std::size_t receive_piece(char* bytes, std::size_t /*one*/, std::size_t count, void* receiver) {
  return (*static_cast<PieceReceiver*>(receiver))({bytes, count}) ? count : 0;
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

// An easy handle, which owns the open connection.
class HttpClient::Curl {
 public:
  // Clears the last request's options, and sets those that all requests have.
  void start(const std::string& url) {
    curl_easy_reset(handle_.get());
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kSilenceSeconds);
    // OpenSSL's own variables, which libcurl does not read.
    if (const char* file = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, file);
    if (const char* folder = std::getenv("SSL_CERT_DIR")) {
      curl_easy_setopt(handle_.get(), CURLOPT_CAPATH, folder);  // Windows has no such folders.
    }
  }

  // For a self-signed certificate, which has no issuer and no host name to check.
  void skip_root_check() {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  }

  // Throws, so that a libcurl that cannot pin a key never connects without the pin.
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
      throw Error(fmt::format("libcurl refuses its option {}: {}", static_cast<int>(option),
                              curl_easy_strerror(code)));
    }
  }

  CURLcode perform() { return curl_easy_perform(handle_.get()); }

  int status() const {
    long status = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  // Those that the server showed, as PEM.
  std::vector<std::string> certificates() const {
    constexpr std::string_view kField = "Cert:";
    curl_certinfo* chain = nullptr;
    curl_easy_getinfo(handle_.get(), CURLINFO_CERTINFO, &chain);
    std::vector<std::string> texts;
    for (const curl_slist* field : std::span(chain->certinfo, chain->num_of_certs)) {
      for (; field != nullptr; field = field->next) {
        const std::string_view text = field->data;
        if (text.starts_with(kField)) texts.emplace_back(text.substr(kField.size()));
      }
    }
    return texts;
  }

 private:
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

HttpClient::HttpClient(ServerAddress server)
    : server_(std::move(server)), curl_(std::make_unique<Curl>()) {}

HttpClient::~HttpClient() = default;

// An invite pins a whole certificate, but libcurl can only pin a public key. So one connection, on
// which no request is sent, fetches the certificate. If that has the invite's hash, libcurl then
// requires its key of every connection. This works with any of libcurl's TLS libraries.
std::string HttpClient::fetch_pinned_key() const {
  Curl probe;
  probe.start(server_.url());
  probe.skip_root_check();
  probe.set(CURLOPT_CONNECT_ONLY, 1L);
  probe.set(CURLOPT_CERTINFO, 1L);
  if (const CURLcode code = probe.perform(); code != CURLE_OK) fail_to_reach(server_, code);
  for (const std::string& pem : probe.certificates()) {
    const std::optional<CertificateHashes> hashes = hash_certificate(pem);
    if (hashes && hashes->pin == server_.pin) return "sha256//" + hashes->public_key;
  }
  fail_to_reach(server_, CURLE_SSL_PINNEDPUBKEYNOTMATCH);
}

HttpAnswer HttpClient::call(const HttpCall& call) {
  curl_->start(server_.url() + call.path);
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
  PieceReceiver receiver = [&](std::string_view piece) {
    const int status = curl_->status();
    if (call.receive && status / 100 == 2) return call.receive(status, piece);
    return answer.body.append(piece).size() <= kMaxAnswerBytes;
  };
  curl_->set(CURLOPT_WRITEFUNCTION, receive_piece);
  curl_->set(CURLOPT_WRITEDATA, &receiver);
  if (const CURLcode code = curl_->perform(); code != CURLE_OK) fail_to_reach(server_, code);
  answer.status = curl_->status();
  return answer;
}

}  // namespace kiai::http
