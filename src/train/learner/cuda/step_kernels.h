// Launches the kernels of step.cu, from any thread.
#pragma once

#include <cstdint>

#include "train/learner/cuda/step_args.h"

namespace kiai::train::step {

#define KIAI_ENUMERATOR(name) name,
// NOLINTNEXTLINE(readability-identifier-naming): they are the kernels' names.
enum class Kernel : std::uint8_t { KIAI_STEP_KERNELS(KIAI_ENUMERATOR) };
#undef KIAI_ENUMERATOR

// False if this kiai was built without nvcc.
bool has_kernels();

// `args` is the kernel's one struct, and `stream` a CUstream of that card.
void launch(Kernel kernel, int blocks, void* args, int card, void* stream);

}  // namespace kiai::train::step
