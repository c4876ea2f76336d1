#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "base/os/borrowed_interrupts.h"
#include "base/os/system.h"

namespace kiai {
namespace {

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

std::atomic<int> caught_signal = 0;

void note_interrupt(int signal) { caught_signal = signal; }

struct {
  std::mutex mutex;
  int borrowers = 0;
  std::array<struct sigaction, kInterrupts.size()> actions{};
} lent_interrupts;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_interrupt;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);

  // Under nohup it stays ignored. A terminal that closes sends it twice, so a second does not kill.
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  action.sa_flags = SA_RESTART;
  if (hang_up.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);
}

bool interrupted() { return caught_signal != 0; }

BorrowedInterrupts::BorrowedInterrupts() {
  const std::scoped_lock lock(lent_interrupts.mutex);
  if (lent_interrupts.borrowers++ > 0) return;
  for (std::size_t i = 0; i < kInterrupts.size(); ++i) {
    ::sigaction(kInterrupts[i], nullptr, &lent_interrupts.actions[i]);
  }
  catch_interrupts();
}

BorrowedInterrupts::~BorrowedInterrupts() {
  const std::scoped_lock lock(lent_interrupts.mutex);
  if (--lent_interrupts.borrowers > 0) return;
  for (std::size_t i = 0; i < kInterrupts.size(); ++i) {
    ::sigaction(kInterrupts[i], &lent_interrupts.actions[i], nullptr);
  }
  if (const int signal = caught_signal.exchange(0); signal != 0) ::kill(::getpid(), signal);
}

}  // namespace kiai
