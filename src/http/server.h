// A small HTTP server: a table of routes behind the checks that every route needs. Handlers run on
// the server's threads, several at once, and may block. A slow client holds no thread.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/error.h"
#include "base/io/files.h"
#include "base/options/options.h"

namespace kiai::http {

// A refusal with its status. Anyone may read its message.
class HttpError : public Error {
 public:
  HttpError(int status, const std::string& message) : Error(message), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

class NotFound : public HttpError {
 public:
  explicit NotFound(const std::string& message) : HttpError(404, message) {}
};

struct WebRequest {
  Settings query;
  std::string body;
  std::string path;
  std::string authorization;
  std::string range;
  // The client's, for limits. All of an IPv6 subscriber's addresses count as one. It is empty for
  // this machine.
  std::string address;

  // Empty if the query lacks it.
  std::string text(const std::string& name) const;
  // Throws UsageError unless it is given and within `range`.
  std::int64_t integer(const std::string& name, Range<std::int64_t> range) const;
};

struct WebReply {
  std::string body;
  const char* type = "application/json";
  Path download;  // If set, this file is sent in place of the body, for the browser to save.
  // If set, sent in place of the body: large bytes that many replies share.
  std::shared_ptr<const char> shared_body;
  std::size_t shared_bytes = 0;
  int status = 200;
  std::map<std::string, std::string> headers;
};

// By method and path, as in "GET /api/run"; a last `*` stands for any name. A handler fails by
// throwing: UsageError gives 400, and all but HttpError 500, each with {"error": MESSAGE}.
using Routes = std::map<std::string, std::function<WebReply(const WebRequest&)>>;

enum class Audience : std::uint8_t {
  // Only this server's own pages, reached under a loopback name. Another site can make a browser
  // send requests here, or point its own name at this address.
  kOwner,
  // Anyone, who is not told the causes of failures: they name the host's files. Each address may
  // download only so much.
  kPublic,
};

struct Endpoint {
  std::string host = "127.0.0.1";
  int port = 0;  // 0 for any that is free.

  // PEM files. Without them it speaks plain HTTP.
  Path certificate;
  Path key;
  // Every connection then comes from the proxy, which names its client in X-Forwarded-For. A
  // program on this machine is believed in any case.
  bool is_behind_proxy = false;

  std::string url() const;
};

// Whether `host`, which may have a port, names this machine.
bool is_loopback_name(std::string_view host);

struct ConnectionLimits {
  // With this many open, a new connection replaces a waiting one: of the address that has the most,
  // the one that has made no progress for longest.
  std::size_t most_open = 1024;
  // With this many from its address, it replaces one of those.
  std::size_t most_of_address = 128;
  // The time allowed for a TLS handshake, for a request's headers, and for each 64 KiB of a body or
  // a reply. An idle connection is closed after this long too.
  double seconds = 30;
};

class HttpServer {
 public:
  // Is serving on return. Throws if it cannot listen there.
  HttpServer(Routes routes, Audience audience, const Endpoint& endpoint,
             std::size_t max_upload_bytes, const ConnectionLimits& limits = {});
  // Waits for the handlers that are running, and briefly for their replies to be sent.
  ~HttpServer();

  // With the port that it took.
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
  Endpoint endpoint_;
};

}  // namespace kiai::http
