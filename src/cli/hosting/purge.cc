#include <fmt/format.h>

#include <thread>

#include "base/active_stopwatch.h"
#include "base/stopwatch.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "hosting/coordinator/purge.h"

namespace kiai::cli {
namespace {

class PurgeCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "A hosted run, which may be in progress");
    options.add_text("worker", worker_, "NAME",
                     "Remove all that this worker sent, and quarantine it");
    options.add_text("build", build_, "BUILD",
                     "Remove all that this build sent, and refuse it. Without this or --worker, "
                     "list the builds");
  }

  void run(const Invocation& /*invocation*/) override {
    if (!worker_.empty() && !build_.empty()) throw UsageError("give --worker or --build, not both");
    const hosting::Ledger ledger(directory_, /*create=*/false);
    if (worker_.empty() && build_.empty()) return list_builds(ledger);

    const std::int64_t games = worker_.empty() ? hosting::order_purge_of_build(ledger, build_)
                                               : hosting::order_purge_of_worker(ledger, worker_);
    // A coordinator does it if there is one. A local trainer would not reload its window.
    for (; hosting::is_purge_ordered(ledger); std::this_thread::sleep_for(Seconds(0.1))) {
      if (data::RunDirectory::is_free(directory_, data::RunDirectory::Part::kGames)) {
        data::RunDirectory directory(directory_, data::RunDirectory::Part::kGames);
        hosting::carry_out_purge(ledger, directory);
      } else if (clock_.seconds() > kPatienceSeconds) {
        throw Error(
            "the purge is ordered but not done yet; `kiai serve` carries it out, and so does this "
            "command once the run has stopped");
      }
    }
    fmt::print("{} games have left the training window, and the ratings are worked out anew.\n",
               games);
    fmt::print(
        "What the net has learnt from them stays, unless you go back with `kiai rollback`.\n");
  }

 private:
  static constexpr double kPatienceSeconds = 600;

  static void list_builds(const hosting::Ledger& ledger) {
    fmt::print("{:>12} {:>8}  {}\n", "Games", "Workers", "Build");
    for (const hosting::BuildTotals& build : hosting::builds_in(ledger))
      fmt::print("{:>12} {:>8}  {}\n", build.games, build.workers, terminal_text(build.name));
  }

  std::string directory_;
  std::string worker_;
  std::string build_;
  ActiveStopwatch clock_;
};

}  // namespace

std::unique_ptr<Command> make_purge_command() { return std::make_unique<PurgeCommand>(); }

}  // namespace kiai::cli
