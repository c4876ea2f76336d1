#include <fmt/format.h>

#include "cli/command.h"
#include "train/checkpoint/rollback.h"

namespace kiai::cli {
namespace {

class RollbackCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "A hosted run, which may be in progress");
    options.add_argument("[NET]", net_,
                         "The number of the net to go back to; without it, list the choices");
  }

  void run(const Invocation& /*invocation*/) override {
    const data::RunIndex index(directory_, /*create=*/false);
    if (net_.empty()) return list();
    const std::optional<std::int64_t> number = parse_number<std::int64_t>(net_);
    if (!number) throw UsageError("name the net by its number; `kiai rollback DIR` lists them");
    train::order_rollback(directory_, *number);
    fmt::print(
        "The run goes on from the weights of net {}: at once if it is hosted now, or else when it "
        "next starts.\n",
        *number);
  }

 private:
  void list() const {
    const std::vector<std::int64_t> numbers = train::kept_checkpoints(directory_);
    if (numbers.empty())
      throw Error("only a run that `kiai serve` has hosted keeps earlier checkpoints");
    fmt::print("{:>8} {:>10} {:>12} {:>10}\n", "Net", "Time", "Games", "Steps");
    for (const std::int64_t number : numbers) {
      const train::RunState run =
          train::read_checkpoint(train::kept_checkpoint(directory_, number)).run;
      fmt::print("{:>8} {:>10} {:>12} {:>10}\n", number, format_duration(run.seconds), run.games,
                 run.steps);
    }
  }

  std::string directory_;
  std::string net_;
};

}  // namespace

std::unique_ptr<Command> make_rollback_command() { return std::make_unique<RollbackCommand>(); }

}  // namespace kiai::cli
