// Time that leaves out suspensions: Ctrl-Z, SIGSTOP, a paused container, a sleeping machine.
// It measures what this process has had, such as minutes of training. Stopwatch is for clocks that
// others keep too, such as a lease or a game on a server.
#pragma once

namespace kiai {

// Since the first call. That starts a thread for good, so libkiai must not reach it. Safe from any
// thread.
double active_seconds();

class ActiveStopwatch {
 public:
  double seconds() const { return active_seconds() - start_; }

 private:
  double start_ = active_seconds();
};

}  // namespace kiai
