// Stands in for the file of this name in src/.
#pragma once

#include <cuda_fp16.h>

#include "emulator/tensor_cores.h"

namespace kiai::backend::cuda::ptx {

using emulator::clocks;
using emulator::mma;
using emulator::shared_address;
using emulator::shared_memory;
using emulator::wait_for_previous_kernel;

inline void load_matrices(std::uint32_t (&fragment)[4], std::uint32_t row_address) {
  emulator::load_matrices(fragment, row_address, /*transposes=*/false);
}

template <int N>
void load_transposed(std::uint32_t (&fragment)[N], std::uint32_t row_address) {
  emulator::load_matrices(fragment, row_address, /*transposes=*/true);
}

inline void start_copy(std::uint32_t to, const void* from) {
  emulator::copies().add(emulator::prepare_copy(to, from, 16));
}

inline void commit_copies() { emulator::copies().commit(); }

template <int Pending>
void wait_for_copies() {
  emulator::copies().wait(Pending);
}

inline float relu(float x) { return x < 0 ? 0 : x; }
inline float tanh(float x) { return std::tanh(x); }

inline void prefetch(const void* /*address*/) {}
inline void let_next_kernel_start() {}

}  // namespace kiai::backend::cuda::ptx
