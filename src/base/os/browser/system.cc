// The parts of system.h that mean something in a browser. Using another fails when linking.
#include "base/os/system.h"

#include <emscripten/threading.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/os/threading.h"
#include "base/stopwatch.h"

namespace kiai {

bool can_start_threads() { return emscripten_has_threading_support() != 0; }

int usable_cores() {
  return can_start_threads() ? std::clamp(emscripten_num_logical_cores(), 1, KIAI_MOST_CORES) : 1;
}

Path path_in_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// A browser tells no thread's processor time, and this is never less.
double thread_seconds() {
  static const Stopwatch clock;
  return clock.seconds();
}

std::optional<Path> state_folder() { return std::nullopt; }
std::optional<Path> cache_folder() { return std::nullopt; }
std::optional<int> terminal_columns() { return std::nullopt; }

void fill_with_entropy(std::span<std::uint8_t> bytes) {
  if (::getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error("the browser gives no random numbers: " + last_system_error());
  }
}

void lower_thread_priority() {}

}  // namespace kiai
