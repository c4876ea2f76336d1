#include "hosting/backup.h"

#include <fmt/format.h>

#include "base/log.h"
#include "base/os/system.h"
#include "cli/command.h"

namespace kiai::cli {
namespace {

class BackupCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory; the run may be in progress");
    options.add_argument("OUT", out_, "A new folder");
  }

  void run(const Invocation& /*invocation*/) override {
    catch_interrupts();  // So that an unfinished copy is removed.
    hosting::back_up_run(directory_, out_);
    log_line(fmt::format("The backup is whole. To go on from it, use {} as the run's directory.",
                         shell_quote(out_)));
  }

 private:
  std::string directory_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> make_backup_command() { return std::make_unique<BackupCommand>(); }

}  // namespace kiai::cli
