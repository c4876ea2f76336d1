// The checks for faults, as a back end that wraps one device:
//
//   A row overflows or is no number    The batch's bad rows are redone together by the fallbacks.
//                                      If none of them can do it, the batch throws.
//   INT8 overflows, or fails a check   The net takes the device's usual precision from then on.
//   Other answers fail a check         Every later batch throws an error that names the device.
//
// Its batches use the device's own buffers, so a sound batch costs one pass over the outputs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

struct FaultChecks {
  // A back end in fp32. It is opened, and loads a net, only when a row needs it.
  struct Fallback {
    std::string place;  // Completes "redone on the ...".
    std::function<std::unique_ptr<Backend>()> open;
  };

  // Once at the start, and then now and again. Nets in INT8 are compared in any case.
  bool compares_with_reference = true;
  // Each gets the rows that the ones before it left bad.
  std::vector<Fallback> fallbacks;
};

// Throws if the device fails its comparison at the start.
std::unique_ptr<Backend> with_fault_checks(std::unique_ptr<Backend> device, FaultChecks checks);

}  // namespace kiai::backend
