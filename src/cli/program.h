#pragma once

#include "cli/command.h"

namespace kiai {

// Runs the command line and returns the exit status. The last two may be null.
int run_program(int argc, char** argv, LearnerFactory* learners, BusConnector connect_bus);

}  // namespace kiai
