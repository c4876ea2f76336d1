// What this process can learn about, and ask of, the machine it runs on.
#pragma once

#include <cstdint>

#include "base/files.h"

namespace kiai {

// Cores that this process may use, after affinity masks and container quotas.
int usable_cores();

// Resident memory now.
std::int64_t resident_bytes();

Path executable_path();

// Lets the calling thread run only on time that other threads leave over.
void lower_thread_priority();

// Makes the allocator keep large freed blocks for reuse. A training step frees and retakes the same
// tensors, and faulting their pages in again each time costs a third of a CPU step.
void keep_freed_memory();

// From now on the first Ctrl-C or SIGTERM only sets `interrupted()`; a second one kills.
void catch_interrupts();
bool interrupted();

}  // namespace kiai
