#include "cli/training/train_options.h"

#include <fmt/format.h>

#include "base/log.h"
#include "cli/training/web_setup.h"

namespace kiai::cli {

void TrainOptions::declare(Options& options) {
  options.add_argument("DIR", directory, "The run's directory, which is created if need be");
  recipe.declare(options);
  options.begin_group("The run");
  options.add_flag("ui", has_ui, "Serve the run's dashboard to a browser");
  declare_ui_port(options, "ui-port", ui_port);
}

std::unique_ptr<web_api::WebApp> TrainOptions::serve_dashboard(const std::string& program) const {
  if (!has_ui) return nullptr;
  try {
    std::unique_ptr<web_api::WebApp> app = serve_to_owner({.directory = directory,
                                                           .port = ui_port,
                                                           .ends_with_run = true,
                                                           .command = {program, "ui", directory}});
    log_line("Watch it learn: " + app->url());
    return app;
  } catch (const Error& error) {
    log_line(fmt::format("There is no dashboard: {}.", error.what()));
    return nullptr;
  }
}

}  // namespace kiai::cli
