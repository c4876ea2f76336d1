// Keeps a host's processes running.
#pragma once

#include <list>

#include "base/os/child_process.h"
#include "base/stopwatch.h"

namespace kiai::hosting {

class Supervisor {
 public:
  struct Service {
    std::string name;  // As in "the trainer".
    std::vector<std::string> command;
    Path log;                 // Empty for our stderr.
    bool may_finish = false;  // If it exits with status 0, the whole host stops.
  };

  Supervisor() = default;
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  // Stops them one by one, the last first, and gives each time to save.
  ~Supervisor();

  void start(Service service);

  // Services are numbered from 0, in the order in which they were started.
  int process_id(int service) const { return std::next(children_.begin(), service)->process->id(); }

  // Restarts what has died. False once a service has finished. Throws if one cannot start, or keeps
  // failing: restarting does not free a port or a disk.
  bool watch();

 private:
  struct Child {
    Service service;
    std::optional<ChildProcess> process;
    Stopwatch age;
    int quick_failures = 0;
  };

  static void launch(Child& child);

  std::list<Child> children_;
};

}  // namespace kiai::hosting
