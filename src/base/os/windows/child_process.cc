// Only hosting and experiments run such children, and both need the trainer, which needs Linux.
#include "base/os/child_process.h"

#include <fmt/format.h>

#include "base/error.h"

namespace kiai {

// NOLINTNEXTLINE(performance-unnecessary-value-param): as on Linux.
ChildProcess::ChildProcess(std::vector<std::string> words, const Path& /*log*/) {
  throw Error(fmt::format("cannot start {}: this command needs Linux, or WSL", words[0]));
}

ChildProcess::~ChildProcess() {}  // None is ever started.

void ChildProcess::interrupt() { is_interrupted_ = true; }

std::optional<int> ChildProcess::status() { return status_; }

bool ChildProcess::was_stopped(int /*status*/) { return false; }

}  // namespace kiai
