#include <fmt/format.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/hosting/host_address.h"
#include "data/run/run_index.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/protocol/invite.h"

namespace kiai::cli {
namespace {

class InviteCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory; the run may be in progress");
    options.add_argument("NAME", name_,
                         "The worker's public name. A new invite for it ends the old one");
    options.add_flag("revoke", revokes_, "End the worker's invite instead");
    options.add_flag("pardon", pardons_, "Lift the worker's quarantine instead");
  }

  void run(const Invocation& /*invocation*/) override {
    if (revokes_ && pardons_) throw UsageError("give --revoke or --pardon, not both");
    if (!std::filesystem::exists(Path(directory_) / data::RunIndex::kFileName)) {
      throw Error(fmt::format("{0} holds no run; start it first, with: kiai serve {0}",
                              shell_quote(directory_)));
    }
    const hosting::Ledger ledger(directory_, /*create=*/!revokes_ && !pardons_);
    const hosting::WorkerRegistry registry(ledger);
    if (revokes_) {
      registry.revoke(name_);
      log_line("The invite is revoked. The games sent so far stay; `kiai purge` removes them.");
    } else if (pardons_) {
      registry.pardon(name_);
      log_line("The worker may start again, and counts as new.");
    } else {
      fmt::print("{}\n", hosting::Invite{recorded_address(ledger), registry.invite(name_)}.text());
      log_line(
          "This is a secret, and is shown only once. Its holder saves it in a file, and joins "
          "with: kiai contribute FILE");
    }
  }

 private:
  std::string directory_;
  std::string name_;
  bool revokes_ = false;
  bool pardons_ = false;
};

}  // namespace

std::unique_ptr<Command> make_invite_command() { return std::make_unique<InviteCommand>(); }

}  // namespace kiai::cli
