// The connection between a run's trainer and one of its assistants. It carries only short
// messages: who joins, and what the next step is. Tensors go through c10d.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/stopwatch.h"

namespace kiai::train {

// Another trainer has gone, hangs or makes no sense. This one is still sound.
class TeamError : public Error {
 public:
  using Error::Error;
};

// A verb, and then its arguments, which may hold any bytes.
using Message = std::vector<std::string>;

// One thread at a time may use it. Every call throws TeamError once the other end has gone.
class Link {
 public:
  // `address` is a numeric HOST:PORT.
  static Link connect(const std::string& address);
  Link(Link&&) noexcept;
  Link& operator=(Link&&) noexcept;
  ~Link();

  void send(const Message& message);
  // Never an empty message.
  std::optional<Message> receive(Seconds timeout = {});
  // Leaves the messages that have come for `receive`.
  void check();

  // This machine's address on the network that reaches the other end.
  std::string own_host() const;
  bool is_on_loopback() const;

 private:
  friend class LinkListener;
  struct State;

  Link();

  std::unique_ptr<State> state_;
};

class LinkListener {
 public:
  // Port 0 takes a free one. Throws UsageError unless `address` names one interface and a port.
  explicit LinkListener(const std::string& address);
  ~LinkListener();

  std::string address() const;
  // Does not wait.
  std::optional<Link> accept();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace kiai::train
