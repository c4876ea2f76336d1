// Delegation: one thread runs other threads' short tasks while they wait. Data that all the tasks
// touch then stays in one core's cache, where a lock alone would pass it from core to core. It is
// only a shortcut: while it sleeps or cannot keep up, callers run their own tasks, so those must
// lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace kiai {

class DelegationThread {
 public:
  // Each calling thread has its own.
  class alignas(64) Mailbox {
   public:
    // Returns once `task` has run, and throws what it threw.
    template <class Task>
    void run(Task task) {
      task_ = &task;
      call_ = [](void* posted) { (*static_cast<Task*>(posted))(); };
      if (!hand_over()) task();
    }

   private:
    friend class DelegationThread;
    enum class State : std::uint8_t { kFree, kPosted, kTaken };

    bool hand_over();
    bool serve();

    std::atomic<State> state_ = State::kFree;
    void* task_ = nullptr;
    void (*call_)(void*) = nullptr;
    std::exception_ptr failure_;
    DelegationThread* delegate_ = nullptr;
  };

  explicit DelegationThread(int mailboxes);

  Mailbox& mailbox(int index) { return mailboxes_[index]; }

 private:
  void work(const std::stop_token& stop);
  void wake();

  std::vector<Mailbox> mailboxes_;
  std::atomic<bool> is_awake_ = false;
  std::jthread thread_;  // Last, so that it ends before the rest.
};

}  // namespace kiai
