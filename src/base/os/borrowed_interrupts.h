// For kiai inside another program, on POSIX systems.
#pragma once

#include <exception>

namespace kiai {

// While any exists, the first Ctrl-C, SIGTERM or SIGHUP only sets `interrupted()`. The program's
// own handler gets a second of the first two at once, and the first one afterwards.
class BorrowedInterrupts {
 public:
  BorrowedInterrupts();
  BorrowedInterrupts(const BorrowedInterrupts&) = delete;
  BorrowedInterrupts& operator=(const BorrowedInterrupts&) = delete;
  ~BorrowedInterrupts();

  // Sets `interrupted()` without a signal, if any exists.
  static void interrupt();

 private:
  int earlier_exceptions_ = std::uncaught_exceptions();
};

}  // namespace kiai
