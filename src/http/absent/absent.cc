// HTTP in a build without cpp-httplib.
#include "http/certificate.h"
#include "http/client.h"
#include "http/server.h"

namespace kiai::http {
namespace {

[[noreturn]] void lack_httplib() {
  throw Error(
      "this kiai was built without cpp-httplib; install it (on Debian: apt-get install "
      "libcpp-httplib-dev), then build again with ./run.sh");
}

}  // namespace

class HttpServer::Listener {};

// NOLINTNEXTLINE(performance-unnecessary-value-param): as the real one takes it.
HttpServer::HttpServer(Routes /*routes*/, Audience /*audience*/, const Endpoint& /*endpoint*/,
                       std::size_t /*max_upload_bytes*/) {
  lack_httplib();
}

HttpServer::~HttpServer() = default;

std::string ensure_self_signed(const Path& /*certificate_file*/, const Path& /*key_file*/) {
  lack_httplib();
}

HttpAnswer call_server(const ServerAddress& /*server*/, const HttpCall& /*call*/) {
  lack_httplib();
}

}  // namespace kiai::http
