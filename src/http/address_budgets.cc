#include "http/address_budgets.h"

namespace kiai::http {
namespace {

constexpr std::size_t kMostBudgets = 100'000;

}  // namespace

bool AddressBudgets::try_spend(const std::string& address, double amount) {
  if (address.empty()) return true;
  const std::scoped_lock lock(mutex_);
  // Whoever has this many addresses gains little from a fresh start.
  if (budgets_.size() == kMostBudgets) budgets_.clear();
  TokenBucket& budget = budgets_.try_emplace(address, rate_, burst_).first->second;
  if (budget.credit() <= 0) return false;
  budget.spend(amount);
  return true;
}

}  // namespace kiai::http
