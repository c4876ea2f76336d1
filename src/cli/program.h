#pragma once

namespace kiai {

class LearnerFactory;

// Runs the command line and returns the exit status. `learners` may be null.
int run_program(int argc, char** argv, LearnerFactory* learners);

}  // namespace kiai
