// Stands in for KataGo's server, on loopback. It writes its replies byte by byte, so that a test
// can make it fail in ways that no sound server would.
#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <numbers>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/io/files.h"
#include "base/io/sha256.h"
#include "support/foreign_nets.h"

namespace kiai::test {

// One request, on a connection that closes after it.
class Exchange {
 public:
  explicit Exchange(Descriptor socket) : socket_(std::move(socket)) {
    std::string head;
    while (!head.ends_with("\r\n\r\n") && receive(head)) continue;
    const std::size_t start = head.find(' ') + 1;
    target = head.substr(start, head.find(' ', start) - start);
    constexpr std::string_view kRange = "Range: bytes=";
    if (const std::size_t range = head.find(kRange); range != std::string::npos) {
      first_byte = std::stoul(head.substr(range + kRange.size()));
    }
  }

  void send(std::string_view bytes) const {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  void send_head(int status, const std::string& headers) const {
    send(fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\n{}\r\n", status, headers));
  }
  void reply(int status, std::string_view body, const std::string& headers = "") const {
    send_head(status, fmt::format("{}Content-Length: {}\r\n", headers, body.size()));
    send(body);
  }
  // Promises the file from `first` on, and sends at most `count` bytes of that.
  void send_range(std::string_view file, std::size_t first, std::size_t count = SIZE_MAX) const {
    std::string headers = fmt::format("Content-Length: {}\r\n", file.size() - first);
    if (first > 0) {
      headers +=
          fmt::format("Content-Range: bytes {}-{}/{}\r\n", first, file.size() - 1, file.size());
    }
    send_head(first > 0 ? 206 : 200, headers);
    send(file.substr(first, count));
  }
  // Until the client gives up.
  void stall() const {
    for (std::string ignored; receive(ignored);) continue;
  }

  std::string target;
  std::size_t first_byte = 0;

 private:
  bool receive(std::string& text) const {
    std::array<char, 4096> block{};
    const std::int64_t count = socket_.read(block);
    if (count > 0) text.append(block.data(), count);
    return count > 0;
  }

  Descriptor socket_;
};

class NetServer {
 public:
  using Handler = std::function<void(const Exchange&)>;
  static constexpr const char* kRatings = "/api/networks-for-elo/?run__name=kata1&format=json";

  NetServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {::inet_addr("127.0.0.1")}};
    socklen_t length = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_.get(), any, length) != 0 || ::listen(listener_.get(), 16) != 0 ||
        ::getsockname(listener_.get(), any, &length) != 0) {
      throw Error("cannot listen: " + last_system_error());
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    serve_text(kRatings, "[]");
    acceptor_ = std::jthread([this] { accept_all(); });
  }
  ~NetServer() { ::shutdown(listener_.get(), SHUT_RDWR); }

  const std::string& url() const { return url_; }
  static std::string page_of(const std::string& name) {
    return fmt::format("/api/networks/{}/?format=json", name);
  }
  static std::string file_of(const std::string& name) {
    return fmt::format("/uploaded/networks/models/kata1/{}.bin.gz", name);
  }

  // Lists, describes and serves a net. `changes` replace fields of its entries.
  void publish(const std::string& name, const std::string& file, double elo = 0,
               const nlohmann::json& changes = nlohmann::json::object()) {
    nlohmann::json entry{{"name", name},
                         {"created_at", "2024-05-26T12:00:00.000000Z"},
                         {"network_size", name},
                         {"is_random", false},
                         {"model_file", url_ + file_of(name)},
                         {"model_file_bytes", file.size()},
                         {"model_file_sha256", to_hex(sha256(file))},
                         {"log_gamma", elo / 400 / std::numbers::log10e},
                         {"log_gamma_uncertainty", 0.05}};
    entry.update(changes);
    serve_text(page_of(name), entry.dump());
    for (const char* key : {"is_random", "model_file", "model_file_bytes", "model_file_sha256"}) {
      entry.erase(key);
    }
    ratings_.push_back(entry);
    serve_text(kRatings, ratings_.dump());
    serve(file_of(name),
          [file](const Exchange& exchange) { exchange.send_range(file, exchange.first_byte); });
  }

  void serve(const std::string& target, Handler handler) {
    const std::scoped_lock lock(mutex_);
    routes_[target].usual = std::move(handler);
  }
  void serve_text(const std::string& target, const std::string& text) {
    serve(target, [text](const Exchange& exchange) { exchange.reply(200, text); });
  }
  // For one request, after those that were given before.
  void serve_once(const std::string& target, Handler handler) {
    const std::scoped_lock lock(mutex_);
    routes_[target].next.push_back(std::move(handler));
  }

  // The first byte that each request so far has asked for.
  std::vector<std::size_t> requests_for(const std::string& target) {
    const std::scoped_lock lock(mutex_);
    return routes_[target].requests;
  }

 private:
  struct Route {
    Handler usual = [](const Exchange& exchange) { exchange.reply(404, "{}"); };
    std::deque<Handler> next;
    std::vector<std::size_t> requests;
  };

  void accept_all() {
    std::vector<std::jthread> connections;
    while (Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      connections.emplace_back(
          [this](Descriptor accepted) {
            const Exchange exchange(std::move(accepted));
            handler_of(exchange)(exchange);
          },
          std::move(socket));
    }
  }

  Handler handler_of(const Exchange& exchange) {
    const std::scoped_lock lock(mutex_);
    Route& route = routes_[exchange.target];
    route.requests.push_back(exchange.first_byte);
    if (route.next.empty()) return route.usual;
    Handler handler = std::move(route.next.front());
    route.next.pop_front();
    return handler;
  }

  const Descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string url_;
  nlohmann::json ratings_ = nlohmann::json::array();
  std::mutex mutex_;
  std::map<std::string, Route> routes_;
  std::jthread acceptor_;  // Last, so that it is joined first.
};

// A small KataGo net, as the server stores it.
inline std::string published_file(std::uint64_t seed = 1) {
  return gzipped(katago_net_file({.seed = seed}));
}

}  // namespace kiai::test
