#include "emulator/block.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <span>
#include <utility>

#include "emulator/memory.h"

namespace kiai::emulator {
namespace {

using boost::context::fiber;

constexpr int kReservedBytes = 1024;  // The driver's, before the block's own.
constexpr int kSharedWindow = 256 * 1024;
alignas(1024) unsigned char shared_window[kSharedWindow];

struct Thread {
  Place place;
  fiber suspended;  // The thread itself, or while it runs, the scheduler.
  const std::function<bool()>* is_ready = nullptr;
  std::size_t exchanges = 0;
  bool has_waited = false;
  Pipeline copies;
  Pipeline products;
};

struct Warp {
  std::array<std::array<LaneWords, 32>, 2> words;
  std::size_t arrivals = 0;
};

struct CountingBarrier {
  int arrivals = 0;
  int generation = 0;
  int threads = 0;  // That the first to arrive named.
};

struct Block {
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::array<CountingBarrier, 16> barriers;
  std::map<std::uint32_t, PhaseBarrier> phase_barriers;
  int running = 0;
  int shared_bytes = 0;
  bool starts_early = false;
  bool takes_host_memory = false;
};

// The driver runs one kernel at a time.
Block* block = nullptr;
Thread* current = nullptr;

// False if none of its lanes could move.
bool run_warp(int warp) {
  bool has_moved = false;
  for (Thread& thread : std::span(block->threads).subspan(32 * warp, 32)) {
    if (!thread.suspended || (thread.is_ready != nullptr && !(*thread.is_ready)())) continue;
    current = &thread;
    thread.suspended = std::move(thread.suspended).resume();
    has_moved = true;
  }
  return has_moved;
}

}  // namespace

void fail(std::string_view what) {
  (void)std::fprintf(stderr, "emulated GPU: %.*s\n", static_cast<int>(what.size()), what.data());
  std::abort();
}

const Place& place() { return current->place; }

void run_block(const Place& where, int shared_bytes, bool starts_early, bool takes_host_memory,
               const std::function<void()>& body) {
  static boost::context::pooled_fixedsize_stack stacks(std::size_t{64} * 1024);
  static std::minstd_rand random(1);
  const int count = static_cast<int>(where.block_size.x);
  Block state{.threads = std::vector<Thread>(count),
              .warps = std::vector<Warp>(count / 32),
              .running = count,
              .shared_bytes = shared_bytes,
              .starts_early = starts_early,
              .takes_host_memory = takes_host_memory};
  block = &state;
  spoil(shared_memory(), shared_bytes);
  for (int i = 0; i < count; ++i) {
    Thread& thread = state.threads[i];
    thread.place = where;
    thread.place.thread.x = i;
    thread.suspended = fiber(std::allocator_arg, stacks, [&](fiber&& scheduler) {
      thread.suspended = std::move(scheduler);
      body();
      --state.running;
      return std::move(thread.suspended);
    });
  }

  std::vector<int> order(state.warps.size());
  std::iota(order.begin(), order.end(), 0);
  while (state.running > 0) {
    std::ranges::shuffle(order, random);
    bool has_moved = false;
    for (const int warp : order) {
      while (run_warp(warp)) has_moved = true;
    }
    if (!has_moved) fail("deadlock");
  }
  if (starts_early && std::ranges::none_of(state.threads, &Thread::has_waited)) {
    fail("a block that may start early never waits for the kernel before it");
  }
  block = nullptr;
}

void wait_until(const std::function<bool()>& is_ready) {
  if (is_ready()) return;
  Thread& thread = *current;
  thread.is_ready = &is_ready;
  fiber scheduler = std::move(thread.suspended).resume();
  thread.suspended = std::move(scheduler);
  thread.is_ready = nullptr;
}

unsigned char* shared_memory() { return shared_window + kReservedBytes; }

// Static shared arrays lie outside the window, and get addresses beyond it.
std::uint32_t shared_address(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) -
         reinterpret_cast<std::uintptr_t>(shared_window);
}

unsigned char* shared_at(std::uint32_t address, int bytes) {
  if (address % 16 != 0 || bytes % 16 != 0) fail("a misaligned access to shared memory");
  const std::uint32_t end = kReservedBytes + block->shared_bytes;
  if (block->shared_bytes > 0 && (address < kReservedBytes || address + bytes > end)) {
    fail("an access outside the block's shared memory");
  }
  return shared_window + static_cast<std::int32_t>(address);
}

void arrive_at_barrier(int barrier, int threads) {
  CountingBarrier& counter = block->barriers.at(barrier);
  if (counter.arrivals++ == 0) counter.threads = threads;
  if (counter.threads != threads) fail("threads disagree on how many a barrier waits for");
  if (threads > 0 && counter.arrivals > threads) fail("too many arrivals at a barrier");
}

void sync_threads(int barrier, int threads) {
  struct Wait {
    CountingBarrier& barrier;
    int generation;
    int threads;
  } wait{block->barriers.at(barrier), block->barriers.at(barrier).generation, threads};
  const auto is_open = [&wait] {
    if (wait.barrier.arrivals == (wait.threads > 0 ? wait.threads : block->running)) {
      wait.barrier = {0, wait.barrier.generation + 1};
    }
    return wait.barrier.generation != wait.generation;
  };
  arrive_at_barrier(barrier, threads);
  wait_until(is_open);
}

const std::array<LaneWords, 32>& exchange(const LaneWords& words) {
  Warp& warp = block->warps[place().thread.x / 32];
  const std::size_t round = current->exchanges++;
  warp.words[round % 2][place().thread.x % 32] = words;
  ++warp.arrivals;
  wait_until([&warp, round] { return warp.arrivals >= 32 * (round + 1); });
  return warp.words[round % 2];
}

void Pipeline::commit() { groups_.push_back(std::exchange(open_, {})); }

void Pipeline::wait(std::size_t pending) {
  for (; groups_.size() > pending; groups_.pop_front()) {
    for (const auto& work : groups_.front()) work();
  }
}

Pipeline& copies() { return current->copies; }
Pipeline& products() { return current->products; }

std::function<void()> prepare_copy(std::uint32_t to, const void* from, int bytes) {
  if (reinterpret_cast<std::uintptr_t>(from) % 16 != 0) fail("a copy from a misaligned address");
  const bool is_constant = block->takes_host_memory || allocation_of(from, bytes).is_uploaded;
  if (!is_constant && block->starts_early && !current->has_waited) {
    fail("a copy of a tensor that the kernel before may still be writing");
  }
  spoil(shared_at(to, bytes), bytes);
  return [from, to, bytes] { std::memcpy(shared_at(to, bytes), from, bytes); };
}

void wait_for_previous_kernel() { current->has_waited = true; }

void PhaseBarrier::create(std::uint32_t address, int arrivals) {
  PhaseBarrier& barrier = block->phase_barriers[address] = {};
  barrier.arrivals_ = barrier.missing_arrivals_ = arrivals;
}

PhaseBarrier& PhaseBarrier::at(std::uint32_t address) {
  const auto barrier = block->phase_barriers.find(address);
  if (barrier == block->phase_barriers.end()) fail("a barrier is used before it is initialised");
  return barrier->second;
}

void PhaseBarrier::arrive(int expected_bytes) {
  if (--missing_arrivals_ < 0) fail("too many arrivals at a barrier");
  missing_bytes_ += expected_bytes;
  complete_if_due();
}

void PhaseBarrier::add_copy(std::function<void()> copy, int bytes) {
  copies_.emplace_back([this, copy = std::move(copy), bytes] {
    copy();
    missing_bytes_ -= bytes;
  });
}

void PhaseBarrier::wait(std::uint32_t parity) {
  wait_until([this, parity] {
    if (parity_ != parity) return true;
    for (const auto& copy : std::exchange(copies_, {})) copy();
    complete_if_due();
    return parity_ != parity;
  });
}

void PhaseBarrier::complete_if_due() {
  if (missing_arrivals_ > 0 || missing_bytes_ != 0) return;
  missing_arrivals_ = arrivals_;
  parity_ ^= 1;
}

}  // namespace kiai::emulator
