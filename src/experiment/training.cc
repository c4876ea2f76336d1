#include "experiment/training.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <list>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "experiment/training_process.h"

namespace kiai::experiment {
namespace {

std::string last_line_of(const Path& log) {
  std::ifstream lines(log);
  std::string last = "it printed nothing";
  for (std::string line; std::getline(lines, line);) last = line;
  return last;
}

class TrialQueue {
 public:
  TrialQueue(const TrialTrainer& trainer, std::span<Trial> trials)
      : trainer_(trainer), total_(trials.size()) {
    for (Trial& trial : trials) {
      if (!trial.collect()) waiting_.push_back(&trial);
    }
    ended_ = total_ - waiting_.size();
  }

  void run(const OpenFolder& folder) {
    for (fill_jobs(); !running_.empty(); fill_jobs()) {
      std::this_thread::sleep_for(Seconds(0.05));
      folder.require_unmoved();
      std::erase_if(running_, [this](Job& job) { return check_on(job); });
      show_progress(fmt::format("{} of {} runs are done", ended_, total_));
    }
  }

 private:
  struct Job {
    Job(Trial& trial, const Path& program, const Settings& settings)
        : trial(trial), process(program, trial.run_path(), settings, trial.log_path()) {}

    Trial& trial;
    TrainingProcess process;
  };

  Settings settings_of_job(const Trial& trial) const {
    Settings settings = trial.settings();
    if (trainer_.jobs > 1) {
      settings.emplace("threads", std::to_string(std::max(usable_cores() / trainer_.jobs, 1)));
    }
    return settings;
  }

  void fill_jobs() {
    while (!interrupted() && std::ssize(running_) + std::ssize(ballast_) < trainer_.jobs) {
      if (!waiting_.empty()) {
        Trial& trial = *waiting_.front();
        waiting_.pop_front();
        trial.begin(trainer_.jobs);
        running_.emplace_back(trial, trainer_.program, settings_of_job(trial));
      } else if (!running_.empty() && !trainer_.ballast_folder.empty()) {
        add_ballast();
      } else {
        return;
      }
    }
  }

  // It outlasts the trials that are running, because it starts after them.
  void add_ballast() {
    make_directory(trainer_.ballast_folder);
    const Path run = trainer_.ballast_folder / std::to_string(ballast_.size());
    ballast_.emplace_back(trainer_.program, run, settings_of_job(running_.back().trial),
                          Path(run) += ".log");
  }

  // Returns whether the job has ended.
  bool check_on(Job& job) {
    if (interrupted()) job.process.interrupt();
    if (!job.process.has_ended()) return false;
    Trial& trial = job.trial;
    if (trial.collect()) {
      log_line(fmt::format("Trained {}: {} steps in {}.", trial.title(), trial.result()->steps,
                           format_duration(trial.result()->seconds)));
      ++ended_;
    } else if (!interrupted()) {
      log_line(fmt::format("Failed to train {}. {} ends with: {}", trial.title(),
                           trial.log_path().string(), last_line_of(trial.log_path())));
      ++ended_;
    }
    return true;
  }

  const TrialTrainer& trainer_;
  std::size_t total_;
  std::size_t ended_ = 0;
  std::deque<Trial*> waiting_;
  std::list<Job> running_;
  std::list<TrainingProcess> ballast_;
};

}  // namespace

int choose_jobs(const ExperimentPlan& plan, std::span<const Trial> trials, int asked) {
  for (const Trial& trial : trials) {
    if (asked == 0) asked = trial.jobs();
    if (!plan.is_timed() || trial.jobs() == 0 || trial.jobs() == asked) continue;
    throw UsageError(fmt::format(
        "{} had its minutes with --jobs {}, and with {} the others would get another share of the "
        "machine; keep to that, or choose another --out",
        trial.title(), trial.jobs(), asked));
  }
  return std::max(asked, 1);
}

void TrialTrainer::train(std::span<Trial> trials, const OpenFolder& folder) const {
  const auto discard_ballast = [this] {
    if (!ballast_folder.empty()) std::filesystem::remove_all(ballast_folder);
  };
  discard_ballast();
  TrialQueue(*this, trials).run(folder);
  discard_ballast();
  end_progress();
}

}  // namespace kiai::experiment
