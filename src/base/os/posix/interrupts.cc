#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "base/os/borrowed_interrupts.h"
#include "base/os/system.h"

namespace kiai {
namespace {

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

constexpr int kNoSignal = -1;

std::atomic<int> caught_signal = 0;

struct {
  std::mutex mutex;
  int borrowers = 0;
  std::array<struct sigaction, kInterrupts.size()> actions{};
} lent_interrupts;

void note_interrupt(int signal) { caught_signal = signal; }

void note_and_return_interrupt(int signal) {
  caught_signal = signal;
  const auto index = std::ranges::find(kInterrupts, signal) - kInterrupts.begin();
  ::sigaction(signal, &lent_interrupts.actions[index], nullptr);
}

void catch_first_interrupt(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);

  // Under nohup it stays ignored. A terminal that closes sends it twice, so a second does not kill.
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  if (hang_up.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);
}

}  // namespace

void catch_interrupts() { catch_first_interrupt(note_interrupt); }

bool interrupted() { return caught_signal != 0; }

BorrowedInterrupts::BorrowedInterrupts() {
  const std::scoped_lock lock(lent_interrupts.mutex);
  if (lent_interrupts.borrowers++ > 0) return;
  for (std::size_t i = 0; i < kInterrupts.size(); ++i) {
    ::sigaction(kInterrupts[i], nullptr, &lent_interrupts.actions[i]);
  }
  catch_first_interrupt(note_and_return_interrupt);
}

BorrowedInterrupts::~BorrowedInterrupts() {
  const std::scoped_lock lock(lent_interrupts.mutex);
  if (--lent_interrupts.borrowers > 0) return;
  for (std::size_t i = 0; i < kInterrupts.size(); ++i) {
    ::sigaction(kInterrupts[i], &lent_interrupts.actions[i], nullptr);
  }
  const int signal = caught_signal.exchange(0);
  // Another Ctrl-C would only cut short the program's cleaning up.
  const bool is_needless = signal == SIGINT && std::uncaught_exceptions() > earlier_exceptions_;
  if (signal > 0 && !is_needless) ::kill(::getpid(), signal);
}

void BorrowedInterrupts::interrupt() {
  const std::scoped_lock lock(lent_interrupts.mutex);
  if (lent_interrupts.borrowers > 0 && !interrupted()) caught_signal = kNoSignal;
}

}  // namespace kiai
