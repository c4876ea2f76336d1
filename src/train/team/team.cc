#include "train/team/team.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>
#include <thread>

#include "base/io/sha256.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/text/text.h"

namespace kiai::train {
namespace {

constexpr Seconds kReceptionNap{0.01};
constexpr double kSecondsForHello = 5;
constexpr std::size_t kMostSilentLinks = 64;
constexpr double kLongestPauseSeconds = 300;

std::string listening_address(const TeamConfig& config, const LearnerFactory& learners) {
  learners.require_c10d();
  return config.address.empty() ? "127.0.0.1:0" : config.address;
}

}  // namespace

Team::Team(const TeamConfig& config, const LearnerConfig& leader, const LearnerFactory& learners)
    : listener_(listening_address(config, learners)),
      ticket_(config.address.empty() ? Ticket::draw(listener_.address())
                                     : Ticket::issue(listener_.address(), config.ticket_file)),
      own_(Hello::of(ticket_.key, learners, leader)),
      welcome_(welcome_for(leader)),
      awaited_(config.cards.size()),
      cards_{own_.card},
      local_(ticket_, leader, config.cards) {
  reception_.start([this](const std::stop_token& stop) { receive_arrivals(stop); });
  if (config.address.empty()) return;
  log_line("More trainers can join with a copy of this file: kiai train --join " +
           shell_quote(config.ticket_file.string()));
}

void Team::receive_arrivals(const std::stop_token& stop) {
  std::list<std::pair<Link, Stopwatch>> silent;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(kReceptionNap)) {
    if (std::optional<Link> link = listener_.accept()) {
      if (silent.size() == kMostSilentLinks) silent.pop_front();
      silent.emplace_back(std::move(*link), Stopwatch());
    }
    silent.remove_if([&](auto& visitor) {
      try {
        return greet(visitor.first) || visitor.second.seconds() > kSecondsForHello;
      } catch (const TeamError&) {
        return true;
      }
    });
  }
}

bool Team::greet(Link& link) {
  const std::optional<Message> message = link.receive();
  if (!message) return false;
  const Hello hello = Hello::from(*message);
  // Comparing hashes takes a time that says nothing about the key.
  if (sha256(hello.key) != sha256(own_.key)) {
    link.send(refusal_for("its ticket is not this run's; copy the file again"));
  } else if (hello.build != own_.build) {
    link.send(refusal_for(fmt::format("it is {}, and the run has {}", hello.build, own_.build)));
  } else {
    // Under the lock, so that whoever has been welcomed takes part in the next step.
    const std::scoped_lock lock(mutex_);
    link.send(welcome_);
    arrivals_.push_back({std::move(link), hello.card});
  }
  return true;
}

void Team::wait_for_local_assistants() {
  const auto have_come = [&] {
    const std::scoped_lock lock(mutex_);
    return arrivals_.size() >= awaited_;
  };
  for (const Stopwatch clock; Seconds(clock.seconds()) < kTeamTimeout;) {
    if (have_come() || local_.have_failed() || interrupted()) break;
    std::this_thread::sleep_for(kReceptionNap);
  }
  awaited_ = 0;
}

bool Team::admit() {
  reception_.check();
  if (awaited_ > 0) wait_for_local_assistants();
  if (since_failure_.seconds() < pause_seconds_) return false;
  const int before = size();
  const std::scoped_lock lock(mutex_);
  for (Arrival& arrival : std::exchange(arrivals_, {})) {
    try {
      arrival.link.check();
    } catch (const TeamError&) {
      continue;
    }
    links_.push_back(std::move(arrival.link));
    cards_.push_back(arrival.card);
    has_stepped_ = false;
  }
  return size() > before;
}

void Team::disband(const std::string& reason) {
  log_line(fmt::format("The trainers are parted: {}. This one repeats the step, and goes on.",
                       reason.substr(0, reason.find('\n'))));
  if (uses_nccl() && !has_stepped_) {
    log_line("NCCL did not start, so Gloo takes its place. NCCL_DEBUG=WARN shows why.");
    has_nccl_failed_ = true;
  }
  links_.clear();
  cards_.resize(1);
  ++failures_;
  // An assistant that always fails must not keep the run waiting.
  const bool is_repeated = since_failure_.seconds() < 2 * kLongestPauseSeconds;
  pause_seconds_ = std::clamp(is_repeated ? 2 * pause_seconds_ : 0, 1.0, kLongestPauseSeconds);
  since_failure_ = {};
}

void Team::note_step() {
  if (std::exchange(has_stepped_, true)) return;
  log_line(fmt::format("{} trainers share each batch, over {}.", size(), library()));
}

// NCCL refuses two processes on one card.
bool Team::uses_nccl() const {
  const std::set<std::string> distinct(cards_.begin(), cards_.end());
  return !has_nccl_failed_ && distinct.size() == cards_.size() && !distinct.contains("");
}

}  // namespace kiai::train
