#include <fmt/format.h>

#include "base/text/utf8.h"
#include "cli/command.h"
#include "web_api/archive.h"

namespace kiai::cli {
namespace {

class ArchiveCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory; the run may be in progress");
    options.add_argument("OUT", out_,
                         "A new folder, or an earlier archive of the run, which keeps what the run "
                         "has since deleted");
  }

  void run(const Invocation& /*invocation*/) override {
    const web_api::ArchiveTotals totals = web_api::write_archive(directory_, out_);
    fmt::print("{} has {} nets and {} games.\n",
               terminal_text((Path(out_) / "index.html").string()), totals.nets, totals.games);
  }

 private:
  std::string directory_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> make_archive_command() { return std::make_unique<ArchiveCommand>(); }

}  // namespace kiai::cli
