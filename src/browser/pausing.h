// Lets the site halt all searches at once, whatever their limits, and go on with them later.
#pragma once

#include <memory>

#include "backend/backend.h"

namespace kiai::browser {

std::unique_ptr<backend::Backend> with_pausing(std::unique_ptr<backend::Backend> inner);

// While paused, a thread that submits a batch to such a back end sleeps. So whoever pauses must
// resume before it waits for a search.
void set_paused(bool is_paused);

}  // namespace kiai::browser
