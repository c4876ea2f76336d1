#include "hosting/supervisor.h"

#include <fmt/format.h>

#include <thread>

#include "base/active_stopwatch.h"
#include "base/error.h"
#include "base/log.h"

namespace kiai::hosting {
namespace {

constexpr int kMostQuickFailures = 3;
constexpr double kQuickSeconds = 60;
constexpr double kShortestLifeSeconds = 1;
constexpr double kSecondsToSave = 60;
constexpr int kWrongCallStatus = 2;

}  // namespace

Supervisor::~Supervisor() {
  for (; !children_.empty(); children_.pop_back()) {
    std::optional<ChildProcess>& process = children_.back().process;
    if (!process) continue;
    process->interrupt();
    for (const ActiveStopwatch clock; !process->status() && clock.seconds() < kSecondsToSave;)
      std::this_thread::sleep_for(Seconds(0.01));
  }
}

void Supervisor::start(Service service) {
  Child& child = children_.emplace_back();
  child.service = std::move(service);
  launch(child);
}

void Supervisor::launch(Child& child) {
  child.process.emplace(child.service.command, child.service.log);
  child.age = {};
  log_line(fmt::format("Started {}, as process {}.", child.service.name, child.process->id()));
}

bool Supervisor::watch() {
  for (Child& child : children_) {
    if (!child.process) {
      if (child.age.seconds() >= kShortestLifeSeconds) launch(child);
      continue;
    }
    const std::optional<int> status = child.process->status();
    if (!status) continue;
    const Service& service = child.service;
    if (*status == 0 && service.may_finish) return false;

    child.process.reset();
    const bool has_failed = *status != 0 && !ChildProcess::was_stopped(*status);
    child.quick_failures =
        has_failed && child.age.seconds() < kQuickSeconds ? child.quick_failures + 1 : 0;
    if (*status == kWrongCallStatus || child.quick_failures == kMostQuickFailures) {
      throw Error(fmt::format("{} cannot run; {} says why", service.name,
                              service.log.empty() ? "the message above" : service.log.string()));
    }
    log_line(fmt::format("Restarting {}, which ended with {} {}.", service.name,
                         *status < 0 ? "signal" : "status", std::abs(*status)));
  }
  return true;
}

}  // namespace kiai::hosting
