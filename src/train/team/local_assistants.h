// The further trainer processes of this machine.
#pragma once

#include <atomic>
#include <span>

#include "base/threads/thread_group.h"
#include "train/learner/learner.h"
#include "train/team/ticket.h"

namespace kiai::train {

// Restarts those that die. They end with this object, or with this process however it ends.
class LocalAssistants {
 public:
  // One for each of `cards`, which computes as `like` does.
  LocalAssistants(const Ticket& ticket, const LearnerConfig& like, std::span<const int> cards);

  // Whether one kept failing, so that none is restarted any more.
  bool have_failed() const { return have_failed_; }

 private:
  std::atomic<bool> have_failed_ = false;
  ThreadGroup thread_;
};

}  // namespace kiai::train
