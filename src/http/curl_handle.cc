#include "http/curl_handle.h"

#include <fmt/format.h>

#include <cstdlib>
#include <exception>
#include <span>

#include "http/client.h"

namespace kiai::http {
namespace {

constexpr long kConnectSeconds = 10;  // With the name's look-up and the TLS handshake.
constexpr long kSilenceSeconds = 15;

// An exception must not pass through libcurl, so it waits here.
struct Reception {
  const CurlHandle::Receiver& receive;
  std::exception_ptr failure;
};

std::size_t receive_piece(char* bytes, std::size_t /*one*/, std::size_t count, void* data) {
  Reception& reception = *static_cast<Reception*>(data);
  try {
    return reception.receive({bytes, count}) ? count : 0;
  } catch (...) {
    reception.failure = std::current_exception();
    return 0;
  }
}

}  // namespace

void fail_to_reach(std::string_view url, CURLcode code) {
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
  throw Unavailable(fmt::format("cannot reach {}: {}", url, cause));
}

void CurlHandle::start(const std::string& url) {
  curl_easy_reset(handle_.get());
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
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

void CurlHandle::skip_root_check() {
  set(CURLOPT_SSL_VERIFYPEER, 0L);
  set(CURLOPT_SSL_VERIFYHOST, 0L);
}

CURLcode CurlHandle::perform(const Receiver& receive) {
  Reception reception{receive};
  set(CURLOPT_WRITEFUNCTION, receive_piece);
  set(CURLOPT_WRITEDATA, &reception);
  const CURLcode code = curl_easy_perform(handle_.get());
  if (reception.failure) std::rethrow_exception(reception.failure);
  return code;
}

int CurlHandle::status() const {
  long status = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::string CurlHandle::header(const char* name) const {
  curl_header* found = nullptr;
  const CURLHcode code = curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &found);
  return code == CURLHE_OK ? found->value : "";
}

std::vector<std::string> CurlHandle::certificates() const {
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

void CurlHandle::require_accepted(CURLoption option, CURLcode code) {
  if (code == CURLE_OK) return;
  throw Error(fmt::format("libcurl refuses its option {}: {}", static_cast<int>(option),
                          curl_easy_strerror(code)));
}

}  // namespace kiai::http
