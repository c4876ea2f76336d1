// What both clients share of libcurl. Only this layer may include it.
#pragma once

#include <curl/curl.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kiai::http {

// Throws Unavailable, with the cause in plain words.
[[noreturn]] void fail_to_reach(std::string_view url, CURLcode code);

// An easy handle, which owns the open connection.
class CurlHandle {
 public:
  // Gets a reply's body piece by piece, and may end the transfer by returning false or by throwing.
  using Receiver = std::function<bool(std::string_view piece)>;

  // Clears the last request's options, and sets those that all requests have.
  void start(const std::string& url);
  void avoid_proxies() { set(CURLOPT_PROXY, ""); }
  // For a self-signed certificate, which has no issuer and no host name to check.
  void skip_root_check();

  // Throws, so that a libcurl that cannot pin a key never connects without the pin.
  template <class Value>
  void set(CURLoption option, Value value) {
    require_accepted(option, curl_easy_setopt(handle_.get(), option, value));
  }

  CURLcode perform(const Receiver& receive = {});

  // These are about the newest reply.
  int status() const;
  // Empty if it has none of that name.
  std::string header(const char* name) const;
  // Those that the server showed, as PEM.
  std::vector<std::string> certificates() const;

 private:
  static void require_accepted(CURLoption option, CURLcode code);

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace kiai::http
