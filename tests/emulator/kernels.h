// kiai's kernels, compiled for the CPU.
#pragma once

#include <cstddef>
#include <string_view>

namespace kiai::emulator {

struct KernelCode {
  void (*run)(const void* args);
  std::size_t args_bytes;
  bool needs_hopper;
  bool takes_host_memory;  // The trainer's kernels are tested on LibTorch's CPU tensors.
};

// Null for an unknown name.
const KernelCode* find_code(std::string_view name);

}  // namespace kiai::emulator
