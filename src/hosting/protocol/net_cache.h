// The run's nets, for a process that is not beside its directory. Safe from any thread.
#pragma once

#include <deque>
#include <mutex>

#include "hosting/protocol/bus.h"

namespace kiai::hosting {

class NetCache {
 public:
  // The coordinator sends a net in pieces of this size, and then a shorter one.
  static constexpr std::size_t kPieceBytes = 512 << 10;

  explicit NetCache(Bus& bus) : bus_(bus) {}

  // Null if the run has no such net. Throws Unavailable.
  std::shared_ptr<const std::string> find(const std::string& hash);

 private:
  std::shared_ptr<const std::string> kept(const std::string& sha256);

  Bus& bus_;
  std::mutex fetching_;  // When a net is new, all workers ask for it at once.
  std::mutex mutex_;
  std::deque<std::pair<std::string, std::shared_ptr<const std::string>>> nets_;  // Newest first.
};

}  // namespace kiai::hosting
