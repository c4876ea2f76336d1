// All that the app does besides drawing: the library, study, games against kiai, and drills.
// docs/web.md describes it. It starts no thread and knows no HTTP, so a server and a browser's
// worker can both host it: one thread makes the calls, and calls `work` in between.
//
// A call answers at once with what is known. Pages repeat it to learn more, and that also tells the
// app which searches are still wanted.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "app/nets.h"
#include "base/io/files.h"
#include "base/stopwatch.h"

namespace kiai::app {

class App {
 public:
  // `nets` outlives the app. It touches the library's folder only when a call needs it.
  App(const Path& library, Nets& nets);
  // Saves what the searches have found.
  ~App();

  std::vector<std::string> call_names() const;
  // Takes and gives JSON. `bytes` are those of a file. Throws UsageError if the request is at
  // fault.
  std::string call(const std::string& name, std::string_view arguments,
                   std::string_view bytes = {});

  // Searches and saves for about `patience`, though a few steps take seconds. Returns false once
  // nothing is left to do until the next call. A failure is reported by the call that it concerns.
  bool work(Seconds patience);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace kiai::app
