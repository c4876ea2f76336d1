// For kiai inside another program, on POSIX systems.
#pragma once

namespace kiai {

// While any exists, signals act as after catch_interrupts(). Then the program's own handlers
// return, and get the signal that was caught.
class BorrowedInterrupts {
 public:
  BorrowedInterrupts();
  BorrowedInterrupts(const BorrowedInterrupts&) = delete;
  BorrowedInterrupts& operator=(const BorrowedInterrupts&) = delete;
  ~BorrowedInterrupts();
};

}  // namespace kiai
