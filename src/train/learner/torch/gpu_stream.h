// What the trainer needs from the CUDA side of LibTorch. cuda/ has it, and a stand-in for builds
// without that side or without a toolkit's headers.
#pragma once

#include <functional>

namespace kiai::train {

// Puts this thread's LibTorch work for `card` on a stream that goes before self-play's. Self-play
// then fills whatever the trainer's many short kernels leave of the card.
void use_urgent_stream(int card);

// The CUstream of this thread's LibTorch work for `card`.
void* current_stream(int card);

// Records the launches of `work` without running them. Each call of the result repeats them, on
// the very same tensors. All recordings share their working memory, so one may overwrite another's
// results. Empty if this build cannot record.
std::function<void()> record_launches(int card, const std::function<void()>& work);

}  // namespace kiai::train
