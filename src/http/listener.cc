// HttpServer's sockets, on Boost.Beast. No other file includes Beast, which is slow to compile.
//
// A few network threads do all reading and writing, and never wait for a client. Each connection
// runs on a strand, so only one of them touches it at a time. A request that has arrived whole goes
// to a pool of handler threads, and its response comes back to the strand.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <set>
#include <sstream>
#include <thread>
#include <utility>
// Boost 1.74 needs <utility> first.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/os/system.h"
#include "base/stopwatch.h"
#include "base/text/text.h"
#include "http/router.h"

namespace kiai::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr int kHandlerThreads = 64;  // Handlers wait for searches, and for other processes.
constexpr int kMostNetworkThreads = 8;
constexpr int kAcceptedAtOnce = 128;
constexpr std::uint32_t kMaxHeaderBytes = 32 << 10;
constexpr std::size_t kReadBytes = 16 << 10;   // One TLS record.
constexpr std::size_t kBlockBytes = 64 << 10;  // Each has a deadline of its own.
constexpr std::chrono::seconds kClosingTime{2};
constexpr std::chrono::milliseconds kAcceptRetryPause{50};

// See WebRequest::address.
std::string subscriber_of(asio::ip::address address) {
  constexpr int kSubscriberBytes = 7;  // A home gets up to a /56 (RFC 6177).
  if (address.is_v6() && address.to_v6().is_v4_mapped())
    address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
  if (address == asio::ip::address_v4::loopback() || address == asio::ip::address_v6::loopback())
    return "";
  if (address.is_v4()) return address.to_string();
  asio::ip::address_v6::bytes_type bytes = address.to_v6().to_bytes();
  std::fill(bytes.begin() + kSubscriberBytes, bytes.end(), 0);
  return asio::ip::address_v6(bytes).to_string();
}

// The proxy adds the last address. Its client may have made up the others.
std::string forwarded_subscriber(std::string_view list) {
  ErrorCode unreadable;
  const std::string last(trim(list.substr(list.rfind(',') + 1)));
  const asio::ip::address address = asio::ip::make_address(last, unreadable);
  return unreadable ? "unknown" : subscriber_of(address);
}

class Connection;

// The open connections. Safe from any thread.
class ConnectionSet {
 public:
  void add(Connection* connection);
  void remove(Connection* connection);
  // If there are more than `most`, closes one as ConnectionLimits describes. With an address, only
  // that one's connections count.
  void trim_to(std::size_t most, const std::string* address = nullptr);
  // Asks each to close after the response that it owes.
  void stop_all();
  void wait_until_empty(Clock::duration patience);

 private:
  void forget(Connection* connection);

  std::mutex mutex_;
  std::condition_variable emptied_;
  // By their peers. Each removes itself before it is destroyed.
  std::map<std::string, std::set<Connection*>> open_;
  std::size_t count_ = 0;
};

// What a server's connections share. It outlives them.
struct ServerState {
  Router router;
  ConnectionLimits limits;
  bool is_behind_proxy;
  std::optional<asio::ssl::context> tls;
  ConnectionSet connections;
  asio::thread_pool* handlers = nullptr;
};

// A pending read, write or handler owns it. So after an error or a missed deadline, when no further
// step is started, it is destroyed and its socket closes.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, ServerState& server) : server_(server), tcp_(std::move(socket)) {
    ErrorCode ignored;  // The client may have gone already, which the first read will show.
    peer_ = subscriber_of(tcp_.socket().remote_endpoint(ignored).address());
    // NOLINTNEXTLINE(bugprone-unused-return-value): it repeats `ignored`.
    tcp_.socket().set_option(Tcp::no_delay(true), ignored);
    if (server.tls) tls_.emplace(tcp_, *server.tls);
  }
  ~Connection() { server_.connections.remove(this); }

  // These may be called from any thread.
  void start() { on_strand(&Connection::shake_hands); }
  void stop() { on_strand(&Connection::close_after_response); }
  void abort() { on_strand(&Connection::close); }
  const std::string& peer() const { return peer_; }
  bool may_be_proxy() const { return server_.is_behind_proxy || peer_.empty(); }
  Clock::time_point last_progress() const { return last_progress_; }
  bool is_with_handler() const { return is_with_handler_; }

 private:
  using Step = void (Connection::*)();

  void on_strand(Step step) {
    asio::post(tcp_.get_executor(), [self = shared_from_this(), step] { (*self.*step)(); });
  }

  void renew_deadline() {
    last_progress_ = Clock::now();
    tcp_.expires_after(
        std::chrono::duration_cast<Clock::duration>(Seconds(server_.limits.seconds)));
  }

  // Adds to `input_`, and then takes the next step.
  void read(Step next) {
    auto done = [self = shared_from_this(), next](ErrorCode error, std::size_t count) {
      self->input_.commit(count);
      if (!error) (*self.*next)();
    };
    const asio::mutable_buffer room = input_.prepare(kReadBytes);
    tls_ ? tls_->async_read_some(room, std::move(done))
         : tcp_.async_read_some(room, std::move(done));
  }

  // Sends `output_`, and then takes the next step.
  void write(Step next) {
    renew_deadline();
    auto done = [self = shared_from_this(), next](ErrorCode error, std::size_t /*count*/) {
      std::string().swap(self->output_);  // An idle connection keeps no block.
      if (!error) (*self.*next)();
    };
    const asio::const_buffer bytes(output_.data(), output_.size());
    tls_ ? asio::async_write(*tls_, bytes, std::move(done))
         : asio::async_write(tcp_, bytes, std::move(done));
  }

  void shake_hands() {
    if (!tls_) return await_request();
    renew_deadline();
    tls_->async_handshake(asio::ssl::stream_base::server,
                          [self = shared_from_this()](ErrorCode error) {
                            if (!error) self->await_request();
                          });
  }

  void await_request() {
    head_ = {};
    parsed_bytes_ = 0;
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(UINT64_MAX);  // The router refuses a long body, and says why.
    renew_deadline();
    read_head();
  }

  // Gives the parser what has arrived. It stops at the end of the headers, and of the body.
  ErrorCode parse() {
    ErrorCode error;
    if (input_.size() == 0) return error;
    const std::size_t count = parser_->put(asio::const_buffer(input_.data()), error);
    input_.consume(count);
    parsed_bytes_ += count;
    return error == beast::http::error::need_more ? ErrorCode() : error;
  }

  void read_head() {
    const ErrorCode error = parse();
    // The parser's own limit is on what it is given at once, so the sum is checked too.
    if (error == beast::http::error::header_limit || parsed_bytes_ > kMaxHeaderBytes) {
      return respond(error_response(431, "the request's headers are too long"));
    }
    if (error) return respond(error_response(400, "the request is not valid HTTP"));
    if (!parser_->is_header_done()) return read(&Connection::read_head);

    head_.method = std::string(parser_->get().method_string());
    head_.target = std::string(parser_->get().target());
    head_.address = peer_;
    for (const auto& field : parser_->get()) {
      if (may_be_proxy() && beast::iequals(field.name_string(), "X-Forwarded-For"))
        head_.address = forwarded_subscriber(std::string(field.value()));
      head_.headers.emplace(to_lower(std::string(field.name_string())), std::string(field.value()));
    }
    if (std::optional<Response> refusal = server_.router.screen(head_)) {
      return respond(std::move(*refusal));
    }
    if (head_.method != "POST" || parser_->is_done()) return call_handler();
    if (to_lower(head_.header("expect")) == "100-continue") {
      output_ = "HTTP/1.1 100 Continue\r\n\r\n";
      return write(&Connection::read_body);
    }
    renew_deadline();
    read_body();
  }

  void read_body() {
    const std::string& body = parser_->get().body();
    const std::size_t blocks = body.size() / kBlockBytes;
    if (parse()) return;
    if (parser_->is_done()) return call_handler();
    if (body.size() / kBlockBytes > blocks) renew_deadline();
    read(&Connection::read_body);
  }

  void call_handler() {
    owes_response_ = true;
    is_with_handler_ = true;
    // Until the handler returns, no read or write is pending, so it has the request to itself.
    asio::post(*server_.handlers, [self = shared_from_this()] {
      self->response_ =
          self->server_.router.answer(self->head_, std::move(self->parser_->get().body()));
      self->on_strand(&Connection::write_head);
    });
  }

  void respond(Response response) {
    owes_response_ = true;
    response_ = std::move(response);
    write_head();
  }

  void write_head() {
    // An unread body must not be taken for the next request.
    keeps_alive_ = keeps_alive_ && parser_->is_done() && parser_->keep_alive();
    beast::http::response_header<> head;
    head.result(response_.status);
    for (const auto& [name, value] : response_.headers) head.set(name, value);
    head.set("Content-Length", std::to_string(response_.size));
    head.set("Connection", keeps_alive_ ? "keep-alive" : "close");
    output_ = (std::ostringstream() << head).str();
    if (head_.method == "HEAD") response_.size = 0;
    sent_ = 0;
    write_block();
    is_with_handler_ = false;
  }

  void write_block() {
    const std::size_t count = std::min(kBlockBytes, response_.size - sent_);
    const std::string block = response_.read(sent_, count);
    if (block.size() < count) return;
    output_ += block;
    sent_ += count;
    write(sent_ < response_.size ? &Connection::write_block : &Connection::end_response);
  }

  void end_response() {
    response_ = {};
    owes_response_ = false;
    if (keeps_alive_) return await_request();
    if (parser_->is_done()) return;
    // Closing with unread input would reset the connection, and the client could lose the response.
    ErrorCode ignored;
    // NOLINTNEXTLINE(bugprone-unused-return-value): it repeats `ignored`.
    tcp_.socket().shutdown(Tcp::socket::shutdown_send, ignored);
    tcp_.expires_after(kClosingTime);
    discard_input();
  }

  void discard_input() {
    input_.clear();
    read(&Connection::discard_input);
  }

  void close_after_response() {
    keeps_alive_ = false;
    if (!owes_response_) close();
  }

  void close() { tcp_.close(); }

  ServerState& server_;
  beast::tcp_stream tcp_;
  std::optional<asio::ssl::stream<beast::tcp_stream&>> tls_;

  std::string peer_;
  std::atomic<Clock::time_point> last_progress_ = Clock::now();
  std::atomic<bool> is_with_handler_ = false;

  beast::flat_buffer input_;
  std::optional<beast::http::request_parser<beast::http::string_body>> parser_;
  std::size_t parsed_bytes_ = 0;  // Of this request.
  RequestHead head_;

  Response response_;
  std::size_t sent_ = 0;  // Of its body.
  std::string output_;
  bool owes_response_ = false;
  bool keeps_alive_ = true;
};

void ConnectionSet::add(Connection* connection) {
  const std::scoped_lock lock(mutex_);
  open_[connection->peer()].insert(connection);
  ++count_;
}

void ConnectionSet::forget(Connection* connection) {
  const auto group = open_.find(connection->peer());
  if (group == open_.end()) return;
  count_ -= group->second.erase(connection);
  if (group->second.empty()) open_.erase(group);
  if (open_.empty()) emptied_.notify_all();
}

void ConnectionSet::remove(Connection* connection) {
  const std::scoped_lock lock(mutex_);
  forget(connection);
}

void ConnectionSet::trim_to(std::size_t most, const std::string* address) {
  std::shared_ptr<Connection> victim;  // Released after the lock, which its destructor takes.
  const std::scoped_lock lock(mutex_);
  const auto [first, end] =
      address != nullptr ? open_.equal_range(*address) : std::pair(open_.begin(), open_.end());
  if (first == end || (address != nullptr ? first->second.size() : count_) <= most) return;

  Connection* worst = nullptr;
  std::pair<std::size_t, Clock::duration> worst_rank{};
  const Clock::time_point now = Clock::now();
  for (auto group = first; group != end; ++group) {
    for (Connection* connection : group->second) {
      const std::pair rank{group->second.size(), now - connection->last_progress()};
      if (connection->is_with_handler() || rank <= worst_rank) continue;
      worst = connection;
      worst_rank = rank;
    }
  }
  if (worst == nullptr) return;
  forget(worst);
  victim = worst->weak_from_this().lock();
  if (victim) victim->abort();
}

void ConnectionSet::stop_all() {
  std::vector<std::shared_ptr<Connection>> alive;  // Released after the lock, as above.
  const std::scoped_lock lock(mutex_);
  for (const auto& [peer, group] : open_) {
    for (Connection* connection : group) {
      if (alive.emplace_back(connection->weak_from_this().lock())) connection->stop();
    }
  }
}

void ConnectionSet::wait_until_empty(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  emptied_.wait_for(lock, patience, [this] { return open_.empty(); });
}

std::optional<asio::ssl::context> tls_context_for(const Endpoint& endpoint) {
  if (endpoint.certificate.empty()) return std::nullopt;
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  try {
    context.use_certificate_chain_file(endpoint.certificate.string());
    context.use_private_key_file(endpoint.key.string(), asio::ssl::context::pem);
    if (SSL_CTX_check_private_key(context.native_handle()) == 1) return {std::move(context)};
  } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch): reported below.
  }
  throw Error(fmt::format(
      "cannot use the certificate {} with the key {}; give a matching pair of PEM files",
      endpoint.certificate.string(), endpoint.key.string()));
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(Routes routes, Audience audience, const Endpoint& endpoint, std::size_t max_upload_bytes,
           const ConnectionLimits& limits)
      : server_{Router(std::move(routes), audience, max_upload_bytes),
                limits,
                endpoint.is_behind_proxy,
                tls_context_for(endpoint),
                {},
                &handlers_} {
    listen(endpoint);
    port_ = acceptor_.local_endpoint().port();
    accept();
    for (int i = 0; i < std::min(usable_cores(), kMostNetworkThreads); ++i) {
      threads_.emplace_back([this] { network_.run(); });
    }
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): only if memory runs out.
  ~Listener() {
    is_stopping_ = true;
    server_.connections.stop_all();
    handlers_.join();
    server_.connections.wait_until_empty(kClosingTime);
    network_.stop();
  }

  int port() const { return port_; }

 private:
  // On the first of the name's addresses that works.
  void listen(const Endpoint& endpoint) {
    ErrorCode error;
    for (const auto& found : Tcp::resolver(network_).resolve(
             endpoint.host, std::to_string(endpoint.port), Tcp::resolver::passive, error)) {
      try {
        return bind(found.endpoint());
      } catch (const boost::system::system_error& failure) {
        error = failure.code();
      }
    }
    throw Error(fmt::format("cannot listen on port {} of {}: {}; choose another port",
                            endpoint.port, endpoint.host, error.message()));
  }

  void bind(const Tcp::endpoint& address) {
    acceptor_ = Tcp::acceptor(network_, address.protocol());
#ifndef _WIN32  // There this option would let two servers share a port.
    acceptor_.set_option(Tcp::acceptor::reuse_address(true));
#endif
    // So that "::" takes IPv4 too.
    if (address.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
    acceptor_.bind(address);
    acceptor_.listen();
    acceptor_.non_blocking(true);
  }

  Tcp::socket::executor_type new_strand() { return asio::make_strand(network_); }

  // Takes those that wait behind it too. With one for each turn of all the busy connections, a
  // newcomer would wait for seconds.
  void accept() {
    acceptor_.async_accept(new_strand(), [this](ErrorCode error, Tcp::socket socket) {
      if (error) return accept_later();
      for (int count = 1; !error && !is_stopping_; ++count) {
        serve(std::move(socket));
        if (count == kAcceptedAtOnce) break;
        socket = acceptor_.accept(new_strand(), error);
      }
      accept();
    });
  }

  // The process has probably run out of descriptors, so this frees one.
  void accept_later() {
    server_.connections.trim_to(0);
    retry_.expires_after(kAcceptRetryPause);
    retry_.async_wait([this](ErrorCode /*error*/) { accept(); });
  }

  void serve(Tcp::socket socket) {
    const auto connection = std::make_shared<Connection>(std::move(socket), server_);
    server_.connections.add(connection.get());
    connection->start();
    if (!connection->may_be_proxy())
      server_.connections.trim_to(server_.limits.most_of_address, &connection->peer());
    server_.connections.trim_to(server_.limits.most_open);
  }

  // The order matters: queued work owns connections, which need `server_` and `network_` to close.
  ServerState server_;
  asio::io_context network_;
  asio::thread_pool handlers_{kHandlerThreads};
  Tcp::acceptor acceptor_{network_};
  asio::steady_timer retry_{network_};
  int port_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::vector<std::jthread> threads_;
};

HttpServer::HttpServer(Routes routes, Audience audience, const Endpoint& endpoint,
                       std::size_t max_upload_bytes, const ConnectionLimits& limits)
    : listener_(std::make_unique<Listener>(std::move(routes), audience, endpoint, max_upload_bytes,
                                           limits)),
      endpoint_(endpoint) {
  endpoint_.port = listener_->port();
}

HttpServer::~HttpServer() = default;

}  // namespace kiai::http
