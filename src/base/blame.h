#pragma once

#include <string>

#include "base/error.h"

namespace kiai {

// Runs `work` on what the user gave, so any Error that it throws becomes a UsageError.
template <class Work>
auto blame_user(Work work, const char* lead_in = "") {
  try {
    return work();
  } catch (const Error& error) {
    throw UsageError(lead_in + std::string(error.what()));
  }
}

}  // namespace kiai
