#include <gtest/gtest.h>

#include <atomic>
#include <memory>

#include "base/error.h"
#include "base/threads/channel.h"
#include "base/threads/delegation.h"
#include "base/threads/spin_lock.h"
#include "base/threads/thread_group.h"

namespace kiai::test {
namespace {

void wait_for_stop(const std::stop_token& stop) {
  while (!stop.stop_requested()) std::this_thread::yield();
}

TEST(SpinLock, AdmitsOneThreadAtATimeHoweverLongItIsHeld) {
  SpinLock lock;
  int count = 0;
  ThreadGroup threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.start([&](const std::stop_token& /*stop*/) {
      for (int i = 0; i < 1000; ++i) {
        const std::scoped_lock held(lock);
        const int before = count;
        if (i == 500) std::this_thread::sleep_for(Seconds(0.015));
        count = before + 1;
      }
    });
  }
  threads.join();
  EXPECT_EQ(count, 4000);
}

TEST(DelegationThread, EachTaskRunsOnceThroughNapsAndDelays) {
  DelegationThread delegate(3);
  ThreadGroup threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.start([&, thread](const std::stop_token& /*stop*/) {
      for (int i = 0, runs = 0; i < 300; ++i) {
        if (i % 100 == 0) std::this_thread::sleep_for(Seconds(0.005));
        delegate.mailbox(thread).run([&] {
          if (i % 100 == 50) std::this_thread::sleep_for(Seconds(0.005));
          ++runs;
        });
        ASSERT_EQ(runs, i + 1);
      }
    });
  }
  threads.join();
}

TEST(DelegationThread, TakesTasksOnceAwakeAndHandsBackTheirFailures) {
  DelegationThread delegate(1);
  std::thread::id runner = std::this_thread::get_id();
  const auto fail = [&] {
    runner = std::this_thread::get_id();
    throw Error("failed");
  };
  for (const Stopwatch clock; runner == std::this_thread::get_id() && clock.seconds() < 60;) {
    ASSERT_THROW(delegate.mailbox(0).run(fail), Error);
  }
  EXPECT_NE(runner, std::this_thread::get_id());
  EXPECT_NO_THROW(delegate.mailbox(0).run([] {}));
}

TEST(Channel, DrainsInOrderAfterClosing) {
  Channel<std::unique_ptr<int>> channel(2);
  channel.push(std::make_unique<int>(1));
  channel.push(std::make_unique<int>(2));
  channel.close();
  EXPECT_FALSE(channel.push(nullptr));
  EXPECT_EQ(*channel.pop().value(), 1);
  EXPECT_EQ(*channel.pop().value(), 2);
  EXPECT_FALSE(channel.pop());
}

TEST(Channel, PopWithinGivesUpAfterItsTimeout) {
  const Stopwatch stopwatch;
  EXPECT_FALSE(Channel<int>(1).pop_within(Seconds(0.01)));
  EXPECT_GE(stopwatch.seconds(), 0.009);
}

TEST(Channel, ClosingReleasesWaitingProducersAndConsumers) {
  Channel<int> full(1);
  Channel<int> empty(1);
  full.push(1);
  const std::jthread producer([&] { EXPECT_FALSE(full.push(2)); });
  const std::jthread consumer([&] { EXPECT_FALSE(empty.pop()); });
  std::this_thread::sleep_for(Seconds(0.01));
  full.close();
  empty.close();
}

TEST(Channel, DeliversEachItemOnceAmongManyThreads) {
  constexpr int kThreads = 3;
  constexpr int kItems = 1000;
  Channel<int> channel(4);
  std::vector<std::atomic<int>> deliveries(kItems);
  ThreadGroup producers;
  ThreadGroup consumers;
  for (int thread = 0; thread < kThreads; ++thread) {
    producers.start([&, thread](const std::stop_token&) {
      for (int item = thread; item < kItems; item += kThreads) channel.push(item);
    });
    consumers.start([&](const std::stop_token&) {
      while (const std::optional<int> item = channel.pop()) ++deliveries[*item];
    });
  }
  producers.join();
  channel.close();
  consumers.join();
  for (const std::atomic<int>& count : deliveries) ASSERT_EQ(count, 1);
}

TEST(ThreadGroup, TheFirstFailureStopsTheOthersAndReachesTheOwner) {
  ThreadGroup group;
  group.start([](const std::stop_token& stop) {
    wait_for_stop(stop);
    throw Error("a consequence");
  });
  EXPECT_NO_THROW(group.check());
  group.start([](const std::stop_token&) { throw UsageError("the cause"); });
  EXPECT_THROW(group.join(), UsageError);
}

TEST(ThreadGroup, DestructionStopsAndWaits) {
  bool finished = false;
  {
    ThreadGroup group;
    group.start([&](const std::stop_token& stop) {
      wait_for_stop(stop);
      finished = true;
    });
  }
  EXPECT_TRUE(finished);
}

}  // namespace
}  // namespace kiai::test
