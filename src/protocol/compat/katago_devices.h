// The cards and the precision that a KataGo config names. Each of KataGo's back ends has its own
// keys and its own numbers for the cards, and a config does not say which back end it was for.
#pragma once

#include <functional>
#include <vector>

#include "backend/config.h"
#include "backend/opencl/opencl_backend.h"
#include "protocol/compat/katago_config.h"

namespace kiai::protocol {

struct DeviceChoices {
  std::vector<backend::BackendConfig> named;  // To be tried in order.
  backend::BackendConfig otherwise;           // For a machine that has no card of the kinds named.
  bool names_cards = false;
};

// What `given` sets wins over the config. `list_opencl` is opencl_devices, and is called only if it
// matters. Throws UsageError for a bad value, and Error for an OpenCL GPU that is not there.
DeviceChoices choose_devices(
    const KataGoConfig& config, const backend::BackendConfig& given,
    const std::function<std::vector<backend::OpenClDeviceInfo>()>& list_opencl);

}  // namespace kiai::protocol
