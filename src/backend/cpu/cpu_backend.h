// fp32 on the widest vector unit that the processor has, and on request INT8 where it has that.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/config.h"

namespace kiai::backend {

namespace cpu {
struct Int8Kernels;
}

// Those of this processor: the fastest first, and those for INT8 last.
std::vector<std::string> cpu_instruction_sets();

// `cpu_threads` share each batch. With 1, `submit` computes on the calling thread. `int8` stands in
// for the processor's own kernels. It has no checks for faults; make_backend adds them.
std::unique_ptr<Backend> make_cpu_backend(const BackendConfig& config = {},
                                          const cpu::Int8Kernels* int8 = nullptr);

// The most fp32 arithmetic that one core can do in a second with the config's instructions.
double measure_cpu_peak(const BackendConfig& config);

}  // namespace kiai::backend
