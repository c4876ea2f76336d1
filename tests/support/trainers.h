// What a run's log says about its trainers.
#pragma once

#include "support/program.h"

namespace kiai::test {

inline int times_said(const Process& process, const std::string& words) {
  const std::string log = process.errors();
  int count = 0;
  for (auto at = log.find(words); at != std::string::npos; at = log.find(words, at + 1)) ++count;
  return count;
}

inline void wait_for_words(const Process& process, const std::string& words, int count = 1) {
  try {
    wait_until([&] { return times_said(process, words) >= count; });
  } catch (const Error&) {
    throw Error("the log never said '" + words + "':\n" + process.errors());
  }
}

// The newest process of the run's second trainer.
inline pid_t assistant_of(const Process& process) {
  const std::string log = process.errors();
  const std::string words = "Started trainer 2, as process ";
  return std::stoi(log.substr(log.rfind(words) + words.size()));
}

inline bool is_running(pid_t process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  return !line.empty() && line[line.rfind(')') + 2] != 'Z';
}

}  // namespace kiai::test
