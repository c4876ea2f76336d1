#include "base/os/child_process.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <thread>

namespace kiai::test {
namespace {

// OpenBLAS has such a handler, which would hang a trainer that restarts its assistant.
TEST(ChildProcess, StartsWithoutCallingTheForkHandlersOfLibraries) {
  static std::atomic<int> calls = 0;
  ASSERT_EQ(::pthread_atfork([] { ++calls; }, nullptr, nullptr), 0);
  ChildProcess child({"/bin/sh", "-c", "exit 7"}, {});
  while (!child.status()) std::this_thread::yield();
  EXPECT_EQ(child.status(), 7);
  EXPECT_EQ(calls, 0);
}

}  // namespace
}  // namespace kiai::test
