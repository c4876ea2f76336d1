// Requests to one server, over HTTP or HTTPS. It follows no redirect and inflates nothing.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/error.h"

namespace kiai::http {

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
  // false.
  std::function<bool(int status, std::string_view piece)> receive;
};

struct HttpAnswer {
  int status = 0;
  std::string body;  // At most 4 MiB.
};

// Throws Unavailable if no whole answer comes.
HttpAnswer call_server(const ServerAddress& server, const HttpCall& call);

}  // namespace kiai::http
