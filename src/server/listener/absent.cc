// HttpServer in a build without cpp-httplib.
#include "server/http.h"

namespace kiai {

class HttpServer::Listener {};

HttpServer::HttpServer(Routes /*routes*/, Audience /*audience*/, const Endpoint& /*endpoint*/) {
  throw Error(
      "this kiai was built without cpp-httplib; install it (on Debian: apt-get install "
      "libcpp-httplib-dev), then build again with ./run.sh");
}

HttpServer::~HttpServer() = default;

}  // namespace kiai
