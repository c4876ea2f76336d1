// call_server on cpp-httplib.
#include "http/client.h"

#include <fmt/format.h>
#include <httplib.h>

#include "http/certificate.h"

namespace kiai::http {
namespace {

constexpr std::size_t kMaxAnswerBytes = 4 << 20;
constexpr int kConnectSeconds = 5;
constexpr int kSilenceSeconds = 15;

int matches_pin(X509_STORE_CTX* chain, void* pin) {
  if (pin_of(*X509_STORE_CTX_get0_cert(chain)) == *static_cast<const std::string*>(pin)) return 1;
  X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
  return 0;
}

// The client's type is left open because the library's versions differ.
SSL_CTX* tls_context_of(const auto& client) {
  if constexpr (requires { client.tls_context(); }) {
    return static_cast<SSL_CTX*>(client.tls_context());
  } else {
    return client.ssl_context();
  }
}

void configure(auto& client, const ServerAddress& server) {
  if constexpr (requires { client.set_payload_max_length(0); }) {
    client.set_payload_max_length(SIZE_MAX);  // Each call has a limit of its own.
  }
  client.set_connection_timeout(kConnectSeconds);
  client.set_read_timeout(kSilenceSeconds);
  client.set_write_timeout(kSilenceSeconds);
  client.set_tcp_nodelay(true);
  client.set_decompress(false);
  if (!server.has_tls || server.pin.empty()) return;
  // The handshake itself then fails for any other certificate.
  client.enable_server_certificate_verification(false);
  SSL_CTX_set_verify(tls_context_of(client), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(tls_context_of(client), matches_pin,
                                   const_cast<std::string*>(&server.pin));
}

const char* cause_of(httplib::Error error) {
  switch (error) {
    case httplib::Error::SSLConnection:
    case httplib::Error::SSLServerVerification:
      return "TLS failed, or its certificate is not the expected one";
    case httplib::Error::Connection:
    case httplib::Error::ConnectionTimeout:
      return "it does not answer";
    default:
      return "the connection broke off";
  }
}

}  // namespace

HttpAnswer call_server(const ServerAddress& server, const HttpCall& call) {
  httplib::Client client(fmt::format("http{}://{}", server.has_tls ? "s" : "", server.authority));
  configure(client, server);

  HttpAnswer answer;
  httplib::Request request;
  request.method = call.body.empty() ? "GET" : "POST";
  request.path = server.prefix + call.path;
  request.headers = {call.headers.begin(), call.headers.end()};
  request.body = call.body;
  if (!call.body.empty()) request.set_header("Content-Type", "application/octet-stream");
  request.response_handler = [&](const httplib::Response& response) {
    answer.status = response.status;
    return true;
  };
  request.content_receiver = [&](const char* bytes, std::size_t count, auto /*offset*/,
                                 auto /*total*/) {
    if (call.receive && answer.status / 100 == 2)
      return call.receive(answer.status, {bytes, count});
    return answer.body.append(bytes, count).size() <= kMaxAnswerBytes;
  };
  const httplib::Result result = client.send(request);
  if (!result)
    throw Unavailable(fmt::format("cannot reach {}: {}", server.url(), cause_of(result.error())));
  answer.status = result->status;
  return answer;
}

}  // namespace kiai::http
