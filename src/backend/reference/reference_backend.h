// The definition of what each op means: plain loops with sums in double precision.
#pragma once

#include <memory>

#include "backend/backend.h"

namespace kiai {

std::unique_ptr<Backend> make_reference_backend();

}  // namespace kiai
