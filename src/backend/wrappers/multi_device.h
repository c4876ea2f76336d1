// Several devices as one back end.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// Every device loads every net. A new batch goes to the device that has the fewest and stays there,
// so a faster device's batches simply finish more often. A single device is returned as it is.
std::unique_ptr<Backend> combine_devices(std::vector<std::unique_ptr<Backend>> devices);

}  // namespace kiai::backend
