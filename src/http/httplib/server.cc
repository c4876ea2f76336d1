// HttpServer on cpp-httplib.
#include <fmt/format.h>
#include <httplib.h>

#include <array>
#include <thread>

#include "base/text/json.h"
#include "http/server.h"

namespace kiai::http {
namespace {

constexpr int kHttpThreads = 64;
constexpr int kHttpBacklog = 1024;
constexpr int kIdleConnectionSeconds = 2;

// Nothing loads from elsewhere, and markup that slipped into a page could run no script.
constexpr const char* kContentPolicy =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

struct Refusal {
  int status;
  std::string reason;
};

std::optional<Refusal> refuse_stranger(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  if (!is_loopback_name(host)) return Refusal{403, "open this page as 127.0.0.1 or localhost"};
  // An image or a script tag sends no origin. A link to the front page may come from anywhere.
  const bool is_embedded =
      request.path != "/" && request.get_header_value("Sec-Fetch-Site").ends_with("-site");
  if (is_embedded ||
      (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)) {
    return Refusal{403, "other sites may not use this server"};
  }
  return std::nullopt;
}

// From the headers alone: the library would first read, and inflate, a body of any size.
std::optional<Refusal> refuse_upload(const httplib::Request& request, std::size_t max_bytes) {
  const auto length = parse_number<std::uint64_t>(request.get_header_value("Content-Length"));
  if (!length || request.has_header("Transfer-Encoding")) {
    return Refusal{411, "state the upload's length"};
  }
  if (*length > max_bytes) {
    return Refusal{413, fmt::format("an upload may have at most {} KiB", max_bytes >> 10)};
  }
  // No form can send these types, and no other site's script without asking first.
  const std::string type = request.get_header_value("Content-Type");
  if (request.has_header("Content-Encoding") ||
      (type != "application/json" && type != "application/octet-stream")) {
    return Refusal{415, "send uncompressed application/json or application/octet-stream"};
  }
  return std::nullopt;
}

void send_refusal(const Refusal& refusal, httplib::Response& response) {
  response.status = refusal.status;
  response.set_content(fmt::format(R"({{"error":{}}})", json_quote(refusal.reason)),
                       "application/json");
}

void send_download(const Path& path, httplib::Response& response) {
  // Once open, it outlasts the run's disk limit.
  const auto file = std::make_shared<Descriptor>(path, Access::kRead);
  const std::int64_t size = file->size();
  if (size <= 0) throw NotFound("that file is no longer stored");
  std::string name = path.filename().string();
  std::erase_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-' && c != '.'; });
  response.set_header("Content-Disposition", fmt::format(R"(attachment; filename="{}")", name));
  response.set_content_provider(
      size, "application/octet-stream",
      [file](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        std::array<char, 1 << 16> block{};
        const std::int64_t count = file->read_at(static_cast<std::int64_t>(offset),
                                                 {block.data(), std::min(length, block.size())});
        return count > 0 && sink.write(block.data(), count);
      });
}

void send_shared(const WebReply& reply, httplib::Response& response) {
  response.set_content_provider(
      reply.shared_bytes, reply.type,
      [bytes = reply.shared_body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return sink.write(bytes.get() + offset, std::min<std::size_t>(length, 1 << 16));
      });
}

std::unique_ptr<httplib::Server> make_server(const Endpoint& endpoint) {
  if (endpoint.certificate.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(endpoint.certificate.string().c_str(),
                                                     endpoint.key.string().c_str());
  if (server->is_valid()) return server;
  throw Error(fmt::format(
      "cannot use the certificate {} with the key {}; give a matching pair of PEM files",
      endpoint.certificate.string(), endpoint.key.string()));
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(Routes routes, Audience audience, Endpoint endpoint, std::size_t max_upload_bytes)
      : routes_(std::move(routes)),
        audience_(audience),
        endpoint_(std::move(endpoint)),
        max_upload_bytes_(max_upload_bytes) {
    configure();
    bind();
    thread_ = std::thread([this] { server_->listen_after_bind(); });
    // Until then `stop` would do nothing.
    while (!server_->is_running()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  ~Listener() {
    server_->stop();
    thread_.join();
  }

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  void configure() {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kHttpThreads); };
    // The unread body of a refused request must not be taken for the next request. Nor does an idle
    // page hold a thread.
    server_->set_keep_alive_max_count(1);
    // Stopping waits this long for a connection that a browser opened ahead of need.
    server_->set_keep_alive_timeout(kIdleConnectionSeconds);
    server_->set_tcp_nodelay(true);
    server_->set_default_headers({{"Content-Security-Policy", kContentPolicy},
                                  {"X-Content-Type-Options", "nosniff"},
                                  {"Cache-Control", "no-store"}});
    server_->set_pre_routing_handler([this](const auto& request, auto& response) {
      using Outcome = httplib::Server::HandlerResponse;
      simplify(const_cast<httplib::Request&>(request));
      if (const std::optional<Refusal> refusal = screen(request)) {
        send_refusal(*refusal, response);
      } else if (request.method == "POST") {
        return Outcome::Unhandled;  // The library reads the body, and calls the handler below.
      } else {
        answer(request, response);
      }
      return Outcome::Handled;
    });
    server_->Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
      answer(request, response);
    });
  }

  void bind() {
    socket_t listening = INVALID_SOCKET;
    // The library's default, SO_REUSEPORT, would let two servers share a port unnoticed.
    server_->set_socket_options([&listening](socket_t socket) {
#ifndef _WIN32  // There this option does the same.
      const int yes = 1;
      ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
#endif
      listening = socket;
    });
    const int wanted = endpoint_.port;
    if (wanted == 0) endpoint_.port = server_->bind_to_any_port(endpoint_.host);
    if (wanted == 0 ? endpoint_.port < 0 : !server_->bind_to_port(endpoint_.host, wanted)) {
      throw Error(fmt::format("cannot listen on port {} of {}: {}; choose another port", wanted,
                              endpoint_.host, last_system_error()));
    }
    server_->set_socket_options(nullptr);
    ::listen(listening, kHttpBacklog);  // The library's 5 are fewer than one page opens.
  }

  // The library has no switch for ranges, which it does not check against the length, or for
  // Brotli, which it runs at its slowest.
  void simplify(httplib::Request& request) const {
    const bool takes_gzip =
        request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    if (takes_gzip && audience_ == Audience::kPublic) request.set_header("Accept-Encoding", "gzip");
  }

  std::string route_of(const httplib::Request& request) const {
    const std::string exact =
        (request.method == "HEAD" ? "GET" : request.method) + " " + request.path;
    return routes_.contains(exact) ? exact : exact.substr(0, exact.rfind('/') + 1) + '*';
  }

  std::optional<Refusal> screen(const httplib::Request& request) const {
    if (audience_ == Audience::kOwner) {
      if (std::optional<Refusal> refusal = refuse_stranger(request)) return refusal;
    }
    if (!routes_.contains(route_of(request))) return Refusal{404, "there is no such page"};
    return request.method == "POST" ? refuse_upload(request, max_upload_bytes_) : std::nullopt;
  }

  void answer(const httplib::Request& request, httplib::Response& response) const {
    try {
      WebReply reply =
          routes_.at(route_of(request))({{request.params.begin(), request.params.end()},
                                         request.body,
                                         request.path,
                                         request.get_header_value("Authorization"),
                                         request.get_header_value("Range")});
      if (!reply.download.empty()) return send_download(reply.download, response);
      response.status = reply.status;
      response.body = std::move(reply.body);
      reply.headers["Content-Type"] = reply.type;
      if (reply.shared_body) send_shared(reply, response);
      for (const auto& [name, value] : reply.headers) {
        response.headers.erase(name);
        response.set_header(name, value);
      }
    } catch (const HttpError& error) {
      send_refusal({error.status(), error.what()}, response);
    } catch (const UsageError& error) {
      send_refusal({400, error.what()}, response);
    } catch (const std::exception& error) {
      const bool is_owner = audience_ == Audience::kOwner;
      send_refusal({500, is_owner ? error.what() : "the run cannot be read just now"}, response);
    }
  }

  const Routes routes_;
  const Audience audience_;
  Endpoint endpoint_;
  const std::size_t max_upload_bytes_;
  std::unique_ptr<httplib::Server> server_ = make_server(endpoint_);
  std::thread thread_;
};

HttpServer::HttpServer(Routes routes, Audience audience, const Endpoint& endpoint,
                       std::size_t max_upload_bytes)
    : listener_(
          std::make_unique<Listener>(std::move(routes), audience, endpoint, max_upload_bytes)),
      endpoint_(listener_->endpoint()) {}

HttpServer::~HttpServer() = default;

}  // namespace kiai::http
