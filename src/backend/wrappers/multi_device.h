// Several devices as one back end.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// Every member loads every net. A batch stays with the member that had the fewest when it was made,
// so a faster device's batches simply come round more often. A team of one is that member itself.
std::unique_ptr<Backend> make_team(std::vector<std::unique_ptr<Backend>> members);

}  // namespace kiai::backend
