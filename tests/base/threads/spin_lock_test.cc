#include "base/threads/spin_lock.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <mutex>
#include <thread>

namespace kiai {
namespace {

// A thread that naps and looks again gives up its core hundreds of times in this wait.
TEST(SpinLock, ALongWaitIsOneSleep) {
  SpinLock lock;
  rusage usage{};
  lock.lock();
  std::jthread waiter([&] {
    const std::scoped_lock held(lock);
    ::getrusage(RUSAGE_THREAD, &usage);
  });
  std::this_thread::sleep_for(Seconds(0.2));
  lock.unlock();
  waiter.join();
  EXPECT_LT(usage.ru_nvcsw, 50);
  EXPECT_EQ(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec, 0);
  EXPECT_LT(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec, 100'000);
}

}  // namespace
}  // namespace kiai
