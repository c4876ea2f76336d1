#include "experiment/training_process.h"

#include <fmt/format.h>

namespace kiai::experiment {
namespace {

std::vector<std::string> training_command(const Path& program, const Path& run,
                                          const Settings& settings) {
  std::vector<std::string> words{program.string(), "train", absolute_path(run).string(), "--no-ui"};
  for (const auto& [name, value] : settings) {
    words.insert(words.end(), {"--set", fmt::format("{}={}", name, value)});
  }
  return words;
}

}  // namespace

TrainingProcess::TrainingProcess(const Path& program, const Path& run, const Settings& settings,
                                 const Path& log)
    : ChildProcess(training_command(program, run, settings), log) {}

}  // namespace kiai::experiment
