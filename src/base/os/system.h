// What this process can learn about, and ask of, the machine it runs on.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/io/files.h"

namespace kiai {

// Makes the standard streams carry plain bytes, and a closed pipe or a file-size limit fail the
// write instead of killing us. Returns the command line, in UTF-8 where the system has an encoding.
std::vector<std::string> start_program(int argc, char** argv);

// Replaces this process. Returns only if it cannot, with errno set.
void become_program(const Path& program, char** argv);

// Empty if the variable is not set.
Path path_in_environment(const char* name);
void set_environment(const char* name, const std::string& value);

// Cores that this process may use, after affinity masks and container quotas.
int usable_cores();

// What only the system can say about a processor. It must have AMX for the first to be asked.
bool enable_amx();
bool has_neon_dot_product();

struct ProcessUse {
  double cpu_seconds = 0;
  std::int64_t resident_bytes = 0;
};

// So far, by the process of this id or by our own.
ProcessUse use_of_process(std::optional<int> id = {});
inline std::int64_t resident_bytes() { return use_of_process().resident_bytes; }

// The processor time that the calling thread has used.
double thread_seconds();

Path executable_path();

// Where the user's system wants kiai to keep what must last, and what can be made again. Neither
// need exist yet. Empty without a home directory.
std::optional<Path> state_folder();
std::optional<Path> cache_folder();

// Of the terminal that shows stderr: zero if that is unknown, and empty if there is none.
std::optional<int> terminal_columns();

// Fit for secrets. At most 256 bytes.
void fill_with_entropy(std::span<std::uint8_t> bytes);

// One on loopback, for a server. Linux hands it to nobody else while this process lives.
int free_port();

// Lets the calling thread run only on time that other threads leave over.
void lower_thread_priority();

// Makes the allocator keep large freed blocks for reuse. A training step frees and retakes the same
// tensors, and faulting their pages in again each time costs a third of a CPU step.
void keep_freed_memory();

// From now on Ctrl-C, SIGTERM and SIGHUP only set `interrupted()`. A second of the first two kills.
void catch_interrupts();
bool interrupted();

}  // namespace kiai
