#include "base/threads/steward.h"

#include <utility>

#include "base/threads/spin_lock.h"

namespace kiai {
namespace {

// Any longer, and the steward has probably lost its core.
constexpr double kLongestQueue = 3e-3;
constexpr double kLongestIdle = 1e-3;

}  // namespace

bool Steward::Desk::hand_over() {
  if (!steward_->is_awake_) {
    steward_->wake();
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

bool Steward::Desk::serve() {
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

Steward::Steward(int desks) : desks_(desks) {
  for (Desk& desk : desks_) desk.steward_ = this;
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Steward::wake() {
  if (!is_awake_.exchange(true)) is_awake_.notify_one();
}

void Steward::work(const std::stop_token& stop) {
  const std::stop_callback wake_to_stop(stop, [this] { wake(); });
  while (!stop.stop_requested()) {
    is_awake_.wait(false);
    for (SpinWait idle; idle.seconds() < kLongestIdle;) {
      bool has_served = false;
      for (Desk& desk : desks_) has_served |= desk.serve();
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
