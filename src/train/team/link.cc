#include "train/team/link.h"

#include <fmt/format.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <nlohmann/json.hpp>

#include "base/text/text.h"

namespace kiai::train {
namespace {

using Tcp = boost::asio::ip::tcp;
using SocketError = boost::system::error_code;

constexpr std::size_t kMostUnreadBytes = 1 << 20;
constexpr std::chrono::seconds kConnectTimeout{10};

Tcp::endpoint endpoint_at(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  SocketError error;
  const auto ip = boost::asio::ip::make_address(host, error);
  const std::optional<int> port = parse_number<int>(address.substr(colon + 1));
  if (error || ip.is_unspecified() || !port || *port < 0 || *port > 65'535) {
    throw UsageError(fmt::format(
        "'{}' is no address for trainers; give that of one interface and a port, as 10.0.0.1:8363",
        address));
  }
  return {ip, static_cast<std::uint16_t>(*port)};
}

// Without probes, an assistant would wait for ever for a machine that has lost its power.
void tune_socket(Tcp::socket& socket) {
  SocketError ignored;
  std::ignore = socket.non_blocking(true, ignored);
  std::ignore = socket.set_option(Tcp::no_delay(true), ignored);
  std::ignore = socket.set_option(Tcp::socket::keep_alive(true), ignored);
#ifdef __linux__
  using boost::asio::detail::socket_option::integer;
  std::ignore = socket.set_option(integer<IPPROTO_TCP, TCP_KEEPIDLE>(30), ignored);
  std::ignore = socket.set_option(integer<IPPROTO_TCP, TCP_KEEPINTVL>(5), ignored);
#endif
}

// A message is a line of JSON: a list of lists of bytes.
using WireMessage = std::vector<std::vector<std::uint8_t>>;

Message parse_message(std::string_view line) {
  Message message;
  try {
    const auto is_shallow = [](int depth, auto /*event*/, const auto& /*value*/) {
      return depth <= 2 ? true : throw TeamError("a message is malformed");
    };
    for (const auto& word : nlohmann::json::parse(line, is_shallow).get<WireMessage>()) {
      message.emplace_back(word.begin(), word.end());
    }
  } catch (const nlohmann::json::exception&) {
    message.clear();
  }
  if (message.empty()) throw TeamError("a message is malformed");
  return message;
}

}  // namespace

struct Link::State {
  boost::asio::io_context context{1};
  Tcp::socket socket{context};
  std::string unread;

  // Runs the operation that was started, and cancels it if time runs out.
  void finish_within(Seconds timeout) {
    context.restart();
    if (context.run_for(std::chrono::duration_cast<std::chrono::microseconds>(timeout)) > 0) return;
    socket.cancel();
    context.run();
  }

  // False if the other end has gone.
  bool read_all() {
    std::array<char, 4096> block{};
    SocketError error;
    while (!error) {
      if (unread.size() > kMostUnreadBytes) throw TeamError("a message is too long");
      unread.append(block.data(), socket.read_some(boost::asio::buffer(block), error));
    }
    return error == boost::asio::error::would_block;
  }
};

Link::Link() : state_(std::make_unique<State>()) {}
Link::Link(Link&&) noexcept = default;
Link& Link::operator=(Link&&) noexcept = default;
Link::~Link() = default;

Link Link::connect(const std::string& address) {
  Link link;
  SocketError error;
  link.state_->socket.async_connect(endpoint_at(address), [&](SocketError end) { error = end; });
  link.state_->finish_within(kConnectTimeout);
  if (error == boost::asio::error::operation_aborted) error = boost::asio::error::timed_out;
  if (error) throw TeamError(fmt::format("cannot reach {}: {}", address, error.message()));
  tune_socket(link.state_->socket);
  return link;
}

void Link::send(const Message& message) {
  WireMessage words;
  for (const std::string& word : message) words.emplace_back(word.begin(), word.end());
  const std::string line = nlohmann::json(words).dump() + '\n';
  SocketError error;
  boost::asio::write(state_->socket, boost::asio::buffer(line), error);
  if (error) throw TeamError("a trainer has gone");
}

std::optional<Message> Link::receive(Seconds timeout) {
  std::string& unread = state_->unread;
  for (const Stopwatch clock;;) {
    const bool is_open = state_->read_all();
    if (const std::size_t end = unread.find('\n'); end != std::string::npos) {
      const std::string line = unread.substr(0, end);
      unread.erase(0, end + 1);
      return parse_message(line);
    }
    if (!is_open) throw TeamError("a trainer has gone");
    const Seconds left = timeout - Seconds(clock.seconds());
    if (left <= Seconds(0)) return std::nullopt;
    state_->socket.async_wait(Tcp::socket::wait_read, [](SocketError /*error*/) {});
    state_->finish_within(left);
  }
}

void Link::check() {
  if (!state_->read_all()) throw TeamError("a trainer has gone");
}

std::string Link::own_host() const { return state_->socket.local_endpoint().address().to_string(); }

bool Link::is_on_loopback() const {
  return state_->socket.local_endpoint().address().is_loopback();
}

struct LinkListener::State {
  boost::asio::io_context context{1};
  Tcp::acceptor acceptor{context};
};

LinkListener::LinkListener(const std::string& address) : state_(std::make_unique<State>()) {
  try {
    state_->acceptor = Tcp::acceptor(state_->context, endpoint_at(address));
    state_->acceptor.non_blocking(true);
  } catch (const boost::system::system_error& error) {
    throw Error(
        fmt::format("cannot listen for trainers at {}: {}", address, error.code().message()));
  }
}

LinkListener::~LinkListener() = default;

std::string LinkListener::address() const {
  const Tcp::endpoint endpoint = state_->acceptor.local_endpoint();
  const std::string host = endpoint.address().to_string();
  return fmt::format("{}:{}", endpoint.address().is_v6() ? "[" + host + "]" : host,
                     endpoint.port());
}

std::optional<Link> LinkListener::accept() {
  SocketError error;
  Tcp::socket socket = state_->acceptor.accept(error);
  if (error) return std::nullopt;
  Link link;
  link.state_->socket.assign(state_->acceptor.local_endpoint().protocol(), socket.release());
  tune_socket(link.state_->socket);
  return link;
}

}  // namespace kiai::train
