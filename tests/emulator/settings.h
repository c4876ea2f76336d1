// The machine that the emulated driver shows. A test changes it while no back end is open.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace kiai::emulator {

// KIAI_EMULATED_CUDA, such as 12020 for the CUDA 12.2 of driver 535; by default a future one.
int default_driver_version();

// KIAI_EMULATED_MULTIPROCESSORS; by default so few that small tests fill the card.
int default_multiprocessors();

struct Settings {
  std::vector<int> cards{90, 90};  // Their compute capabilities.
  std::string brand = "emulated";  // A card's name is this and its capability.
  int multiprocessors = default_multiprocessors();
  // Of one mma.sync that sums in fp32. One that sums in fp16 takes 1, so a GeForce card has 2.
  int fp32_sum_clocks = 1;
  int driver_version = default_driver_version();
  std::size_t memory_bytes = std::size_t{1} << 32;
};

Settings& settings();

// While it is set, every tensor-core product is wrong. It may change at any time.
std::atomic<bool>& is_faulty();

std::int64_t kernels_launched(int card);
// Of those, the ones that could start while the one before still ran.
std::int64_t kernels_started_early(int card);

}  // namespace kiai::emulator
