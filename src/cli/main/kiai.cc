// Everything a player needs. It starts with or without a GPU, and hands training to kiai-train.
#include "cli/program.h"

int main(int argc, char** argv) { return kiai::cli::run_program(argc, {.argv = argv}); }
