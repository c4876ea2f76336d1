#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/command.h"
#include "search/clock/time_fit.h"

namespace kiai::cli {
namespace {

class TimeFitCommand : public Command {
 public:
  void declare(Options& options) override {
    const auto parse = [this](std::string_view path) { return !logs_.emplace_back(path).empty(); };
    options.add({"LOG...", Option::Kind::kArgument, "FILE", "Logs from `kiai gtp --visit-log`",
                 parse, [] { return std::string(); }});
  }

  void run(const Invocation& /*invocation*/) override {
    std::vector<search::SearchTrace> searches;
    for (const std::string& log : logs_) {
      std::ranges::move(search::read_visit_log(log), std::back_inserter(searches));
    }
    const search::TimeFit fit = search::fit_time_predictor(searches);
    fmt::print(
        "# A predictor for `kiai gtp --time-predictor`, from {} searches.\n"
        "# Fitted to {} samples. RMS error on {} others: {:.4f}, against {:.4f} for a "
        "constant.\n{}",
        searches.size(), fit.fitted_samples, fit.held_out_samples, fit.error, fit.constant_error,
        fit.predictor.to_toml());
  }

 private:
  std::vector<std::string> logs_;
};

}  // namespace

std::unique_ptr<Command> make_time_fit_command() { return std::make_unique<TimeFitCommand>(); }

}  // namespace kiai::cli
