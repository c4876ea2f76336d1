#pragma once

#include <unistd.h>

namespace kiai {

// For a child that will only run another program. fork() would call the handlers of libraries, and
// OpenBLAS's ends its threads, so that a product which is under way in this process never finishes.
inline pid_t fork_to_run_program() {
#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)  // That sanitizer needs its own handlers.
  return ::_Fork();
#else
  return ::fork();
#endif
}

}  // namespace kiai
