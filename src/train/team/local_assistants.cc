#include "train/team/local_assistants.h"

#include <fmt/format.h>

#include <thread>

#include "base/error.h"
#include "base/log.h"
#include "base/os/system.h"
#include "hosting/supervisor.h"

namespace kiai::train {

LocalAssistants::LocalAssistants(const Ticket& ticket, const LearnerConfig& like,
                                 std::span<const int> cards) {
  if (cards.empty()) return;
  set_environment(Ticket::kVariable, ticket.text());
  std::vector<hosting::Supervisor::Service> services;
  for (const int card : cards) {
    hosting::Supervisor::Service& service = services.emplace_back();
    service.name = fmt::format("trainer {}", services.size() + 1);
    service.command = {executable_path().string(),
                       "train",
                       "--join",
                       Ticket::kInherited,
                       fmt::format("--threads={}", like.cpu_threads),
                       like.on_gpu ? fmt::format("--gpus={}", card) : "--backend=cpu"};
  }
  thread_.start([this, services](const std::stop_token& stop) {
    hosting::Supervisor supervisor;
    for (bool is_first = true; !stop.stop_requested(); is_first = false) {
      try {
        for (std::size_t i = 0; is_first && i < services.size(); ++i) supervisor.start(services[i]);
        if (!have_failed_) supervisor.watch();
      } catch (const Error& error) {
        log_line(fmt::format("Training goes on, but {}.", error.what()));
        have_failed_ = true;
      }
      std::this_thread::sleep_for(Seconds(0.02));
    }
  });
}

}  // namespace kiai::train
