// kiai's kernels, compiled for the CPU.
#pragma once

#include <cstddef>
#include <string_view>

namespace kiai::emulator {

struct KernelCode {
  void (*run)(const void* args);
  std::size_t args_bytes;
  bool needs_hopper;
};

// Null for an unknown name.
const KernelCode* find_code(std::string_view name);

}  // namespace kiai::emulator
