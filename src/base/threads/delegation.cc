#include "base/threads/delegation.h"

#include <utility>

#include "base/threads/spin_lock.h"

namespace kiai {
namespace {

// Seconds. If a task waits longer, the delegation thread has probably lost its core.
constexpr double kLongestQueue = 3e-3;
constexpr double kLongestIdle = 1e-3;

}  // namespace

bool DelegationThread::Mailbox::hand_over() {
  if (!delegate_->is_awake_) {
    delegate_->wake();
    return false;
  }
  state_ = State::kPosted;
  for (SpinWait wait; state_ != State::kFree; wait.pause()) {
    State posted = State::kPosted;
    if (wait.seconds() > kLongestQueue && state_.compare_exchange_strong(posted, State::kFree)) {
      return false;
    }
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return true;
}

bool DelegationThread::Mailbox::serve() {
  State posted = State::kPosted;
  if (state_ != posted || !state_.compare_exchange_strong(posted, State::kTaken)) return false;
  try {
    call_(task_);
  } catch (...) {
    failure_ = std::current_exception();
  }
  state_.store(State::kFree, std::memory_order_release);
  return true;
}

DelegationThread::DelegationThread(int mailboxes) : mailboxes_(mailboxes) {
  for (Mailbox& mailbox : mailboxes_) mailbox.delegate_ = this;
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void DelegationThread::wake() {
  if (!is_awake_.exchange(true)) is_awake_.notify_one();
}

void DelegationThread::work(const std::stop_token& stop) {
  const std::stop_callback wake_to_stop(stop, [this] { wake(); });
  while (!stop.stop_requested()) {
    is_awake_.wait(false);
    for (SpinWait idle; idle.seconds() < kLongestIdle;) {
      bool has_served = false;
      for (Mailbox& mailbox : mailboxes_) has_served |= mailbox.serve();
      if (has_served) {
        idle = {};
      } else {
        idle.pause();
      }
    }
    is_awake_ = false;
  }
}

}  // namespace kiai
