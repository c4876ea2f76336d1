// The options of `kiai train`, which a Python learner's run takes too.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/training/recipe_options.h"
#include "web_api/web_app.h"

namespace kiai::cli {

struct TrainOptions {
  std::string directory;
  RecipeOptions recipe;
  bool has_ui = true;
  std::optional<int> ui_port;

  void declare(Options& options);

  // Null if it is not wanted or cannot be served, which is no reason not to train.
  std::unique_ptr<web_api::WebApp> serve_dashboard(const std::string& program) const;
};

}  // namespace kiai::cli
