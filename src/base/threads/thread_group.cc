#include "base/threads/thread_group.h"

#include <utility>

namespace kiai {

ThreadGroup::~ThreadGroup() { request_stop(); }

void ThreadGroup::start(std::function<void(const std::stop_token&)> work) {
  threads_.emplace_back([this, work = std::move(work)] {
    try {
      work(stop_.get_token());
    } catch (...) {
      {
        const std::scoped_lock lock(mutex_);
        if (!failure_) failure_ = std::current_exception();
      }
      request_stop();
    }
  });
}

void ThreadGroup::join() {
  threads_.clear();
  check();
}

void ThreadGroup::check() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace kiai
