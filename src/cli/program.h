#pragma once

#include "cli/command.h"

namespace kiai::cli {

// Runs the command line in `invocation.argv`, which has `argc` words. Returns the exit status: 0, 1
// for a failure, or 2 for a wrong call.
int run_program(int argc, Invocation invocation);

}  // namespace kiai::cli
