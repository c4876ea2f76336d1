// The first two messages on a link: an assistant's hello, and the answer to it.
#pragma once

#include "train/learner/learner.h"
#include "train/team/link.h"

namespace kiai::train {

struct Hello {
  std::string key;
  std::string build;  // Gloo's messages differ between releases of LibTorch.
  std::string card;   // The same for two trainers on one card. Empty if it cannot use NCCL.

  static Hello of(std::string key, const LearnerFactory& learners, const LearnerConfig& config);
  // Throws TeamError for any other message.
  static Hello from(const Message& message);
  Message message() const { return {"hello", key, build, card}; }
};

// Tells an assistant which net and losses to compute.
Message welcome_for(const LearnerConfig& config);
inline Message refusal_for(std::string reason) { return {"refused", std::move(reason)}; }

// Completes `config` from a welcome. Throws Error for a refusal.
void accept_welcome(const Message& answer, LearnerConfig& config);

}  // namespace kiai::train
