// How `kiai`, which has no LibTorch, gets at `kiai-train`.
#pragma once

#include "base/io/files.h"
#include "cli/command.h"

namespace kiai::cli {

// Where kiai-train belongs: beside the running program.
Path trainer_path();

// In kiai-train, returns its learners. In kiai, does not return: the process becomes kiai-train,
// with the same arguments.
train::LearnerFactory& learners_or_hand_over(const Invocation& invocation);

// Hands over likewise. Throws if kiai-train was built without libnats.
hosting::BusConnector connector_of(const Invocation& invocation);

}  // namespace kiai::cli
