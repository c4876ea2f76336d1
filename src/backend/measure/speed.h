// Quick timings, for choosing between devices and between kernels.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// Runs one batch after another for about `seconds`, after a warm-up batch that is not timed.
double evaluations_a_second(Backend& backend, const NetHandle& net, go::BoardSize size,
                            int batch_size, double seconds);

struct TimedBackend {
  std::unique_ptr<Backend> backend;
  int copies = 1;  // How many batches it would run side by side, as a CPU's cores do.
};

// Times a small net on each for a moment, unless there is only one. One that fails adds its error
// to `faults`. Null if there is none that works.
std::unique_ptr<Backend> fastest_of(std::vector<TimedBackend> candidates,
                                    std::vector<std::string>& faults);

}  // namespace kiai::backend
