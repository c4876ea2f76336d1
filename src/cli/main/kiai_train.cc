// The same commands as kiai, with LibTorch.
#include "cli/program.h"
#include "train/torch/torch_learner.h"

int main(int argc, char** argv) {
  return kiai::run_program(argc, argv, kiai::make_torch_learner_factory().get());
}
