// The machine that the emulated driver shows. A test changes it while no back end is open.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiai::emulator {

struct Settings {
  std::vector<int> cards{90, 90};  // Their compute capabilities.
  int multiprocessors = 3;
  int driver_version = 99'000;
  std::size_t memory_bytes = std::size_t{1} << 32;
};

Settings& settings();

// While it is set, every tensor-core product is wrong. It may change at any time.
std::atomic<bool>& is_faulty();

std::int64_t kernels_launched(int card);

}  // namespace kiai::emulator
