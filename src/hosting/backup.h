// A copy of a run that can take its place.
#pragma once

#include "base/io/files.h"

namespace kiai::hosting {

// The run may be in progress, and need not be hosted. `copy` must be new, and appears only once it
// is whole and on the disk. A failure leaves nothing behind.
void back_up_run(const Path& run, const Path& copy);

}  // namespace kiai::hosting
