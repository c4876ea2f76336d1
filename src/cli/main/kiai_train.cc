// The same commands as kiai, with LibTorch and libnats.
#include "cli/program.h"
#include "cluster/nats/nats_bus.h"
#include "train/torch/torch_learner.h"

int main(int argc, char** argv) {
#ifdef KIAI_HAS_NATS
  const kiai::BusConnector connect_bus = kiai::connect_to_nats;
#else
  const kiai::BusConnector connect_bus = nullptr;
#endif
  return kiai::run_program(argc, argv, kiai::make_torch_learner_factory().get(), connect_bus);
}
