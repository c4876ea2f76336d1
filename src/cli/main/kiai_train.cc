// The same commands as kiai, with LibTorch and libnats.
#include "cli/program.h"
#include "hosting/nats/nats_bus.h"
#include "train/learner/torch/torch_learner.h"

int main(int argc, char** argv) {
#ifdef KIAI_HAS_NATS
  const kiai::hosting::BusConnector connect_bus = kiai::hosting::connect_to_nats;
#else
  const kiai::hosting::BusConnector connect_bus = nullptr;
#endif
  const auto learners = kiai::train::make_torch_learner_factory();
  return kiai::cli::run_program(
      argc, {.argv = argv, .learners = learners.get(), .connect_bus = connect_bus});
}
