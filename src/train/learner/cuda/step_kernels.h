// Launches the trainer's kernels, from any thread.
#pragma once

#include <string_view>

#include "train/learner/cuda/conv_args.h"

namespace kiai::train::step {

// False if this kiai was built without nvcc.
bool has_kernels();

// Whether the card can run the kernels of conv_args.h.
bool has_conv_kernels(int card);
int multiprocessors(int card);

struct Grid {
  int blocks;
  int blocks_y = 1;
  int threads = kThreads;
  int shared_bytes = 0;
};

// `args` is the kernel's one struct, and `stream` a CUstream of that card.
void launch(std::string_view kernel, Grid grid, void* args, int card, void* stream);

}  // namespace kiai::train::step
