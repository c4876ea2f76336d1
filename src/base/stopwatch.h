#pragma once

#include <chrono>

namespace kiai {

using Seconds = std::chrono::duration<double>;

// Seconds since 1970, for times that outlive the process.
inline double wall_seconds() {
  return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Wall time since construction, unaffected by changes to the system clock.
class Stopwatch {
 public:
  double seconds() const { return Seconds(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace kiai
