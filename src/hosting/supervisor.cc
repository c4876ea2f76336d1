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
  for (; !wards_.empty(); wards_.pop_back()) {
    std::optional<ChildProcess>& process = wards_.back().process;
    if (!process) continue;
    process->interrupt();
    for (const ActiveStopwatch clock; !process->status() && clock.seconds() < kSecondsToSave;)
      std::this_thread::sleep_for(Seconds(0.01));
  }
}

void Supervisor::start(Service service) {
  Ward& ward = wards_.emplace_back();
  ward.service = std::move(service);
  launch(ward);
}

void Supervisor::launch(Ward& ward) {
  ward.process.emplace(ward.service.command, ward.service.log);
  ward.age = {};
  log_line(fmt::format("Started {}, as process {}.", ward.service.name, ward.process->id()));
}

bool Supervisor::watch() {
  for (Ward& ward : wards_) {
    if (!ward.process) {
      if (ward.age.seconds() >= kShortestLifeSeconds) launch(ward);
      continue;
    }
    const std::optional<int> status = ward.process->status();
    if (!status) continue;
    const Service& service = ward.service;
    if (*status == 0 && service.may_finish) return false;

    ward.process.reset();
    const bool has_failed = *status != 0 && !ChildProcess::was_stopped(*status);
    ward.quick_failures =
        has_failed && ward.age.seconds() < kQuickSeconds ? ward.quick_failures + 1 : 0;
    if (*status == kWrongCallStatus || ward.quick_failures == kMostQuickFailures) {
      throw Error(fmt::format("{} cannot run; {} says why", service.name,
                              service.log.empty() ? "the message above" : service.log.string()));
    }
    log_line(fmt::format("Restarting {}, which ended with {} {}.", service.name,
                         *status < 0 ? "signal" : "status", std::abs(*status)));
  }
  return true;
}

}  // namespace kiai::hosting
