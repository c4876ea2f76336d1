#include "train/team/assistant.h"

#include <fmt/format.h>

#include <thread>

#include "base/log.h"
#include "base/os/system.h"
#include "train/team/team.h"

namespace kiai::train {
namespace {

constexpr double kSecondsToComeBack = 300;
constexpr Seconds kRejoinNap{0.2};

// Completes `config` with what the run trains.
Link join_run(const Ticket& ticket, LearnerConfig& config, const LearnerFactory& learners) {
  Link link = Link::connect(ticket.address);
  link.send(Hello::of(ticket.key, learners, config).message());
  const std::optional<Message> answer = link.receive(kTeamTimeout);
  if (!answer) throw TeamError(ticket.address + " does not answer");
  accept_welcome(*answer, config);
  return link;
}

// A run that is restarted or rolled back returns within seconds.
std::optional<Link> rejoin_run(const Ticket& ticket, LearnerConfig& config,
                               const LearnerFactory& learners) {
  for (const Stopwatch clock; clock.seconds() < kSecondsToComeBack;) {
    std::this_thread::sleep_for(kRejoinNap);
    try {
      return join_run(ticket, config, learners);
    } catch (const TeamError&) {
      continue;
    }
  }
  return std::nullopt;
}

bool assists_on_gpu(const Recipe& recipe, const LearnerFactory& learners) {
  return learners.has_gpu() && recipe.backend.kind != backend::BackendKind::kCpu;
}

}  // namespace

std::vector<int> assistant_cards(Recipe recipe, const LearnerFactory& learners) {
  LearnerConfig first;
  first.on_gpu = assists_on_gpu(recipe, learners);
  first.card = recipe.backend.gpus().front();
  recipe.complete_for({.plays_on_gpu = first.on_gpu,
                       .learns_on_gpu = first.on_gpu,
                       .has_nccl = learners.nccl_card(first).has_value()});
  return recipe.trainer_cards(first.on_gpu);
}

void assist(const Path& ticket_file, const Recipe& recipe, LearnerFactory& learners) {
  learners.require_c10d();
  const Ticket ticket = Ticket::read(ticket_file);
  LearnerConfig config;
  config.on_gpu = assists_on_gpu(recipe, learners);
  config.is_fused = config.on_gpu;
  const std::vector<int> cards = assistant_cards(recipe, learners);
  if (recipe.trainers == kAutomatic && cards.size() < recipe.trainer_cards(config.on_gpu).size()) {
    log_line("Only the first card trains, as training on several needs a build with NCCL.");
  }
  config.card = cards.front();
  const int cores = recipe.threads == kAutomatic ? usable_cores() : recipe.threads;
  config.cpu_threads = config.on_gpu ? 1 : std::max(1, cores / static_cast<int>(cards.size()));

  // The process that started this one speaks for it.
  const auto say = [&](const std::string& line) {
    if (ticket_file != Ticket::kInherited) log_line(line);
  };
  std::optional<Link> link = join_run(ticket, config, learners);
  const LocalAssistants others(ticket, config, std::span(cards).subspan(1));
  for (; link; link = rejoin_run(ticket, config, learners)) {
    say(fmt::format("Joined the run at {}, on the {}. Ctrl-C leaves it.", ticket.address,
                    config.on_gpu ? "GPU" : "CPU"));
    try {
      learners.assist(config, *link);
    } catch (const TeamError& error) {
      const std::string_view reason = error.what();
      say(fmt::format("Parted from the run: {}.", reason.substr(0, reason.find('\n'))));
    }
    link.reset();
  }
  say("The run has not come back.");
}

}  // namespace kiai::train
