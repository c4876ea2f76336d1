// Requests to one server, over HTTP or HTTPS, through libcurl. The client follows no redirect, uses
// no proxy and inflates nothing.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace kiai::http {

class CurlHandle;

// Trying again later may work.
class Unavailable : public Error {
 public:
  using Error::Error;
};

struct ServerAddress {
  // "https://host:port/prefix/". Throws UsageError for anything else.
  static ServerAddress parse(std::string_view url, std::string pin = {});

  std::string url() const;

  bool has_tls = false;
  std::string authority;  // "host:port"
  std::string prefix = "/";
  // If set, the SHA-256 of the only certificate to accept. Otherwise the system's roots decide.
  std::string pin;
};

struct HttpCall {
  std::string path;  // After the prefix.
  std::map<std::string, std::string> headers;
  std::string body;  // With one it is a POST.
  // If set, it gets a successful reply's body piece by piece, and may end the call by returning
  // false. It must not throw.
  std::function<bool(int status, std::string_view piece)> receive;
};

struct HttpAnswer {
  int status = 0;
  std::string body;  // At most 4 MiB.
};

// Keeps its connection open between calls. One thread at a time.
class HttpClient {
 public:
  explicit HttpClient(ServerAddress server);
  ~HttpClient();

  // Throws Unavailable if no whole answer comes.
  HttpAnswer call(const HttpCall& call);

 private:
  std::string fetch_pinned_key() const;

  const ServerAddress server_;
  std::unique_ptr<CurlHandle> curl_;
  std::string pinned_key_;  // Empty until the server has shown the pinned certificate.
};

// One call, on a connection of its own.
inline HttpAnswer call_server(const ServerAddress& server, const HttpCall& call) {
  return HttpClient(server).call(call);
}

}  // namespace kiai::http
