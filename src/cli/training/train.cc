#include <fmt/format.h>

#include <cmath>

#include "app/trained_terms.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "cli/trainer_process.h"
#include "cli/training/summary.h"
#include "cli/training/train_options.h"
#include "go/notation.h"
#include "train/team/assistant.h"
#include "train/training.h"

namespace kiai::cli {
namespace {

class TrainCommand final : public Command {
 public:
  void declare(Options& options) override {
    options_.declare(options);
    options.add_flag("join", joins_,
                     "Train for another machine's run, whose ticket is given in place of DIR");
  }

  void run(const Invocation& invocation) override {
    const train::RecipeRequest request = options_.recipe.request();
    train::LearnerFactory& learners = learners_or_hand_over(invocation);
    if (joins_) return join(request, learners);
    catch_interrupts();
    const std::unique_ptr<web_api::WebApp> dashboard = options_.serve_dashboard(invocation.argv[0]);
    print(train::train(options_.directory, request, learners), shell_quote(invocation.argv[0]));
  }

 private:
  // An assistant has nothing to save, so Ctrl-C simply ends it.
  void join(const train::RecipeRequest& request, train::LearnerFactory& learners) const {
    for (const auto& [name, value] : request.chosen()) {
      if (name == "backend" || name == "gpus" || name == "threads" || name == "trainers") continue;
      throw UsageError(fmt::format(
          "the run decides {}; --join takes only backend, gpus, threads and trainers", name));
    }
    train::assist(options_.directory, request.recipe(), learners);
  }

  void print(const train::TrainingReport& report, const std::string& program) const {
    fmt::print("{}", summary_of(report, options_.directory));
    const train::RunState& after = report.after;
    const train::Recipe recipe = train::Recipe::from(after.settings);
    fmt::print("  See it:  {} ui {}\n", program, shell_quote(options_.directory));
    const std::string goal =
        recipe.is_repeatable
            ? fmt::format("--steps {}", recipe.steps.value_or(0) * (report.finished ? 2 : 1))
            : fmt::format("--minutes {}", report.finished ? 30 : recipe.minutes);
    fmt::print("  Go on:   {} train {} {}\n", program, shell_quote(options_.directory), goal);
    // A teacher may have set the komi, so it need not be among the user's settings.
    const go::Rules rules = app::trained_terms({{"recipe", after.recipe}}).value().rules;
    const std::string ruleset =
        rules == go::Rules{.komi = rules.komi} ? "" : " --rules " + go::format_rules(rules);
    fmt::print("  Play it: {} gtp --size {}{} --komi {} --net {}\n", program,
               go::format_board_size(report.size), ruleset, rules.komi,
               shell_quote(report.latest_net.string()));
  }

  TrainOptions options_;
  bool joins_ = false;
};

}  // namespace

std::unique_ptr<Command> make_train_command() { return std::make_unique<TrainCommand>(); }

}  // namespace kiai::cli
