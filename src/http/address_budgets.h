// A rate limit for each client address. Safe from any thread.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/threads/pacing.h"

namespace kiai::http {

// Addresses are as in WebRequest, so the empty one has no limit.
class AddressBudgets {
 public:
  AddressBudgets(double rate, double burst) : rate_(rate), burst_(burst) {}

  // False if the address is in debt. Otherwise it pays, even for more than it has.
  bool try_spend(const std::string& address, double amount);

 private:
  const double rate_;
  const double burst_;
  std::mutex mutex_;
  std::unordered_map<std::string, TokenBucket> budgets_;
};

}  // namespace kiai::http
