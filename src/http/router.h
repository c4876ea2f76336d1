// The part of the server that sees no socket: it checks a request, runs its handler, and completes
// the reply. Safe from any thread.
#pragma once

#include <optional>
#include <string_view>

#include "http/address_budgets.h"
#include "http/server.h"

namespace kiai::http {

// A request without its body.
struct RequestHead {
  std::string method;
  std::string target;                          // The path and the query, still percent-encoded.
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::string address;                         // As in WebRequest.

  // Empty if there is none.
  std::string header(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::map<std::string, std::string> headers;
  std::size_t size = 0;  // Of the body.
  // Gives `count` bytes of the body, or fewer if its file cannot be read.
  std::function<std::string(std::size_t offset, std::size_t count)> read;
};

class Router {
 public:
  Router(Routes routes, Audience audience, std::size_t max_upload_bytes)
      : routes_(std::move(routes)), audience_(audience), max_upload_bytes_(max_upload_bytes) {}

  // The refusal, if the headers alone call for one. The body must then not be read.
  std::optional<Response> screen(const RequestHead& head) const;

  // For a request that `screen` let through. A handler's exception becomes an error response.
  Response answer(const RequestHead& head, std::string body) const;

 private:
  // Its key in `routes_`, if it has a route.
  std::string route_of(const RequestHead& head) const;

  Routes routes_;
  Audience audience_;
  std::size_t max_upload_bytes_;
  // For the public's downloads. A dashboard asks twice a second, and a worker fetches each net.
  mutable AddressBudgets requests_{10, 100};
  mutable AddressBudgets megabytes_{4, 1000};
};

// With the body {"error": REASON}.
Response error_response(int status, const std::string& reason);

}  // namespace kiai::http
