// fp32 on the widest vector unit that the processor has.
#pragma once

#include <memory>

#include "backend/backend.h"

namespace kiai {

// `threads` share each batch. With 1, `submit` computes on the calling thread.
std::unique_ptr<Backend> make_cpu_backend(int threads);

}  // namespace kiai
