// Quick timings, for choosing between devices and between kernels.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// Of one batch after another, for about `seconds`, after a first that is not timed.
double evaluations_a_second(Backend& backend, const NetHandle& net, go::BoardSize size,
                            int batch_size, double seconds);

struct Contender {
  std::unique_ptr<Backend> backend;
  int copies = 1;  // That would run side by side, as a CPU's cores do.
};

// Times a small net on each for a moment, unless there is only one. One that fails is out, and
// adds its error to `faults`. Null if all are out.
std::unique_ptr<Backend> fastest_of(std::vector<Contender> contenders,
                                    std::vector<std::string>& faults);

}  // namespace kiai::backend
