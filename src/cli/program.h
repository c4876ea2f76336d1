#pragma once

#include "cli/command.h"

namespace kiai::cli {

// Runs the command line and returns the exit status. The last two may be null.
int run_program(int argc, char** argv, train::LearnerFactory* learners,
                hosting::BusConnector connect_bus);

}  // namespace kiai::cli
