#include "cli/trainer_process.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/error.h"
#include "base/os/system.h"

namespace kiai::cli {

Path trainer_path() { return executable_path().replace_filename("kiai-train"); }

train::LearnerFactory& learners_or_hand_over(const Invocation& invocation) {
  if (invocation.learners != nullptr) return *invocation.learners;
  const Path trainer = trainer_path();
  // OpenBLAS reads this as it loads. Its idle threads spin, on cores that self-play needs.
  if (std::getenv("OPENBLAS_NUM_THREADS") == nullptr) set_environment("OPENBLAS_NUM_THREADS", "1");
  become_program(trainer, invocation.argv);
  throw Error(fmt::format(
      "cannot start {}: {}. Training needs that program, which needs Linux and LibTorch; "
      "the Debian package has it, and ./run.sh builds it",
      trainer.string(), last_system_error()));
}

hosting::BusConnector connector_of(const Invocation& invocation) {
  learners_or_hand_over(invocation);
  if (invocation.connect_bus != nullptr) return invocation.connect_bus;
  throw Error(
      "hosting needs libnats; install it (on Debian: apt-get install libnats-dev), then build "
      "again with ./run.sh");
}

}  // namespace kiai::cli
