#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/io/file_endings.h"
#include "base/io/files.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "cli/command.h"

namespace kiai::cli {
namespace {

constexpr std::string_view kStarterConfig =
    R"(# A config for `kiai gtp -config FILE`, and for KataGo.

# KataGo does not start without these two. kiai writes no log.
logAllGTPCommunication = false
logSearchInfo = false

# KataGo runs this many threads. kiai suits its own to the machine, and runs at most this many.
numSearchThreads = {}

# A client may set others: japanese, korean, chinese, aga, new-zealand or tromp-taylor.
rules = chinese

# A search ends at the first limit that it reaches, or sooner if the game's clock demands it.
maxVisits = 500
# maxTime = 10

# Seconds a move that the network and the client take from the clock.
lagBuffer = 1.0

ponderingEnabled = false
maxTimePondering = 60

# Resign after this many turns in a row below the threshold, on a scale from -1 to 1.
allowResignation = true
resignThreshold = -0.90
resignConsecTurns = 3
)";

class GenconfigCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add_text("output", output_, "FILE", "Where to write it");
  }

  void run(const Invocation& /*invocation*/) override {
    require_fitting_ending(output_, {".txt"},
                           "a config is in KataGo's format, so name it NAME.cfg");
    if (std::filesystem::exists(output_)) {
      throw Error(fmt::format("{} exists; move it away, or name another with -output", output_));
    }
    constexpr int kKataGosThreads = 6;
    write_file_atomically(output_,
                          fmt::format(kStarterConfig, std::max(usable_cores(), kKataGosThreads)));
    fmt::print("Wrote {}\n", terminal_text(output_));
  }

 private:
  std::string output_ = "gtp.cfg";
};

}  // namespace

std::unique_ptr<Command> make_genconfig_command() { return std::make_unique<GenconfigCommand>(); }

}  // namespace kiai::cli
