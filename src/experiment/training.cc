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
#include "base/os/child_process.h"
#include "base/os/find_program.h"
#include "base/os/subprocess.h"
#include "base/os/system.h"
#include "base/stopwatch.h"

namespace kiai::experiment {
namespace {

std::string last_line_of(const Path& log) {
  std::ifstream lines(log);
  std::string last = "it printed nothing";
  for (std::string line; std::getline(lines, line);) last = line;
  return last;
}

std::vector<std::string> words_of_learner(const std::string& command) {
  std::vector<std::string> words = split_command(command);
  const Path program = find_program(words.front(), "");
  if (program.empty()) {
    throw UsageError(fmt::format(
        "cannot find the learner's program {}; install it or give its full path", words.front()));
  }
  words.front() = program.string();
  return words;
}

class TrialQueue {
 public:
  TrialQueue(const TrialTrainer& trainer, std::span<Trial> trials)
      : trainer_(trainer), total_(trials.size()) {
    for (Trial& trial : trials) {
      if (trial.collect()) continue;
      waiting_.push_back(&trial);
      // Now, so that a wrong name does not cost hours.
      if (!trial.learner().empty()) words_of_learner(trial.learner());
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
    Job(Trial& trial, const std::vector<std::string>& command)
        : trial(trial), process(command, trial.log_path()) {}

    Trial& trial;
    ChildProcess process;
  };

  // Each run is a process, so that runs can go side by side and fail alone.
  std::vector<std::string> command_for(const Trial& trial, const Path& run) const {
    train::RecipeRequest request = trial.request();
    if (trainer_.jobs > 1) {
      request.fill({{"threads", std::to_string(std::max(usable_cores() / trainer_.jobs, 1))}});
    }
    std::vector<std::string> words{trainer_.program.string(), "train"};
    if (!trial.learner().empty()) words = words_of_learner(trial.learner());
    words.insert(words.end(), {absolute_path(run).string(), "--no-ui"});
    for (const auto& [name, value] : request.chosen()) {
      words.insert(words.end(), {"--set", fmt::format("{}={}", name, value)});
    }
    return words;
  }

  void fill_jobs() {
    while (!interrupted() && std::ssize(running_) + std::ssize(fillers_) < trainer_.jobs) {
      if (!waiting_.empty()) {
        Trial& trial = *waiting_.front();
        waiting_.pop_front();
        trial.begin(trainer_.jobs);
        running_.emplace_back(trial, command_for(trial, trial.run_path()));
      } else if (!running_.empty() && !trainer_.filler_folder.empty()) {
        add_filler();
      } else {
        return;
      }
    }
  }

  // A filler outlasts the trials that are running, because it starts after them.
  void add_filler() {
    make_directory(trainer_.filler_folder);
    const Path run = trainer_.filler_folder / std::to_string(fillers_.size());
    fillers_.emplace_back(command_for(running_.back().trial, run), Path(run) += ".log");
  }

  // Returns whether the job has ended.
  bool check_on(Job& job) {
    if (interrupted()) job.process.interrupt();
    Trial& trial = job.trial;
    trial.require_op_list();
    if (!job.process.status()) return false;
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
  std::list<ChildProcess> fillers_;
};

}  // namespace

int choose_jobs(const ExperimentPlan& plan, std::span<const Trial> trials,
                std::optional<int> asked) {
  for (const Trial& trial : trials) {
    if (trial.jobs() == 0) continue;
    if (!asked) asked = trial.jobs();
    if (trial.jobs() == *asked || !plan.is_timed()) continue;
    throw UsageError(fmt::format(
        "{} had its minutes with --jobs {}, and with {} the others would get another share of the "
        "machine; keep to that, or choose another --out",
        trial.title(), trial.jobs(), *asked));
  }
  return asked.value_or(1);
}

void TrialTrainer::train(std::span<Trial> trials, const OpenFolder& folder) const {
  const auto discard_fillers = [this] {
    if (!filler_folder.empty()) std::filesystem::remove_all(filler_folder);
  };
  discard_fillers();
  TrialQueue(*this, trials).run(folder);
  discard_fillers();
  end_progress();
}

}  // namespace kiai::experiment
