// Runs one block of a kernel on the CPU, with a fiber for each thread.
//
// Timing is as hostile as the hardware's rules allow: each warp runs until it must wait, in a
// random order; an asynchronous copy spoils its target at once and lands only when it is awaited;
// and wgmma reads its operands only when it is awaited. Memory starts as NaNs. A broken rule or a
// deadlock aborts the program.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string_view>
#include <vector>

namespace kiai::emulator {

[[noreturn]] void fail(std::string_view what);

struct Index {
  unsigned x = 0;
  unsigned y = 0;
};

struct Place {
  Index thread;
  Index block;
  Index block_size;
  Index grid_size;
};

// Of the running thread.
const Place& place();

// Runs `body` in every thread. With `starts_early`, the kernel before may still be running.
void run_block(const Place& where, int shared_bytes, bool starts_early, bool takes_host_memory,
               const std::function<void()>& body);

// Lets other threads run until `is_ready`.
void wait_until(const std::function<bool()>& is_ready);

unsigned char* shared_memory();
std::uint32_t shared_address(const void* pointer);
// Checks the range and its alignment to 16 bytes.
unsigned char* shared_at(std::uint32_t address, int bytes = 16);

// With `threads` 0, all that have not ended.
void sync_threads(int barrier, int threads);
// Counts towards that, but does not wait.
void arrive_at_barrier(int barrier, int threads);

// Every lane of the warp gives its words, and sees all of them until its next exchange.
using LaneWords = std::array<std::uint32_t, 6>;
const std::array<LaneWords, 32>& exchange(const LaneWords& words);

// Work that a thread starts, commits in groups, and later waits for.
class Pipeline {
 public:
  void add(std::function<void()> work) { open_.push_back(std::move(work)); }
  void commit();
  void wait(std::size_t pending);

 private:
  std::vector<std::function<void()>> open_;
  std::deque<std::vector<std::function<void()>>> groups_;
};

Pipeline& copies();
Pipeline& products();

// Checks both ends of an asynchronous copy and spoils its target. The result performs it.
std::function<void()> prepare_copy(std::uint32_t to, const void* from, int bytes);

void wait_for_previous_kernel();

// An mbarrier.
class PhaseBarrier {
 public:
  static void create(std::uint32_t address, int arrivals);
  static PhaseBarrier& at(std::uint32_t address);

  void arrive(int expected_bytes);
  void add_copy(std::function<void()> copy, int bytes);
  void wait(std::uint32_t parity);

 private:
  void complete_if_due();

  int arrivals_ = 0;
  int missing_arrivals_ = 0;
  int missing_bytes_ = 0;
  std::uint32_t parity_ = 0;
  std::vector<std::function<void()>> copies_;
};

}  // namespace kiai::emulator
