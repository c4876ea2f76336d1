#include <fmt/format.h>

#include <cmath>

#include "app/trained_terms.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/text/text.h"
#include "cli/trainer_process.h"
#include "cli/training/recipe_options.h"
#include "cli/training/summary.h"
#include "cli/training/web_setup.h"
#include "go/notation.h"
#include "train/team/assistant.h"
#include "train/training.h"

namespace kiai::cli {
namespace {

class TrainCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory, which is created if need be");
    recipe_.declare(options);
    options.begin_group("The run");
    options.add_flag("ui", has_ui_, "Serve the run's dashboard to a browser");
    declare_ui_port(options, "ui-port", ui_port_);
    options.add_flag("join", joins_,
                     "Train for another machine's run, whose ticket is given in place of DIR");
  }

  void run(const Invocation& invocation) override {
    const train::RecipeRequest request = recipe_.request();
    train::LearnerFactory& learners = learners_or_hand_over(invocation);
    if (joins_) return join(request, learners);
    catch_interrupts();
    const std::unique_ptr<web_api::WebApp> dashboard =
        has_ui_ ? serve_dashboard(invocation.argv[0]) : nullptr;
    print(train::train(directory_, request, learners), shell_quote(invocation.argv[0]));
  }

 private:
  // An assistant has nothing to save, so Ctrl-C simply ends it.
  void join(const train::RecipeRequest& request, train::LearnerFactory& learners) const {
    for (const auto& [name, value] : request.chosen()) {
      if (name == "backend" || name == "gpus" || name == "threads" || name == "trainers") continue;
      throw UsageError(fmt::format(
          "the run decides {}; --join takes only backend, gpus, threads and trainers", name));
    }
    train::assist(directory_, request.recipe(), learners);
  }

  // Null if it cannot be served, which is no reason not to train.
  std::unique_ptr<web_api::WebApp> serve_dashboard(const std::string& program) const {
    try {
      std::unique_ptr<web_api::WebApp> app =
          serve_to_owner({.directory = directory_,
                          .port = ui_port_,
                          .ends_with_run = true,
                          .command = {program, "ui", directory_}});
      log_line("Watch it learn: " + app->url());
      return app;
    } catch (const Error& error) {
      log_line(fmt::format("There is no dashboard: {}.", error.what()));
      return nullptr;
    }
  }

  void print(const train::TrainingReport& report, const std::string& program) const {
    print_summary(report, directory_);
    const train::RunState& after = report.after;
    const train::Recipe recipe = train::Recipe::from(after.settings);
    fmt::print("  See it:  {} ui {}\n", program, shell_quote(directory_));
    const std::string goal =
        recipe.is_repeatable
            ? fmt::format("--steps {}", recipe.steps.value_or(0) * (report.finished ? 2 : 1))
            : fmt::format("--minutes {}", report.finished ? 30 : recipe.minutes);
    fmt::print("  Go on:   {} train {} {}\n", program, shell_quote(directory_), goal);
    // A teacher may have set the komi, so it need not be among the user's settings.
    const go::Rules rules = app::trained_terms({{"recipe", after.recipe}}).value().rules;
    const std::string ruleset =
        rules == go::Rules{.komi = rules.komi} ? "" : " --rules " + go::format_rules(rules);
    fmt::print("  Play it: {} gtp --size {}{} --komi {} --net {}\n", program,
               go::format_board_size(report.size), ruleset, rules.komi,
               shell_quote(report.latest_net.string()));
  }

  std::string directory_;
  bool joins_ = false;
  bool has_ui_ = true;
  std::optional<int> ui_port_;
  RecipeOptions recipe_;
};

}  // namespace

std::unique_ptr<Command> make_train_command() { return std::make_unique<TrainCommand>(); }

}  // namespace kiai::cli
