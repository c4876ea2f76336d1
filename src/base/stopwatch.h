#pragma once

#include <chrono>

namespace kiai {

using Seconds = std::chrono::duration<double>;

// Wall time since construction, unaffected by changes to the system clock.
class Stopwatch {
 public:
  double seconds() const { return Seconds(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace kiai
