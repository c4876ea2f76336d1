// The three ways to give a recipe's settings: options, `--set` and `--config`.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "train/recipe/request.h"

namespace kiai::cli {

class RecipeOptions {
 public:
  explicit RecipeOptions(const Settings& defaults = {}) { request_.assume(defaults); }

  void declare(Options& options);

  // Options beat `--set`, which beats the config file. Throws UsageError for a bad setting.
  train::RecipeRequest request() const;

 private:
  train::RecipeRequest request_;
  std::string config_file_;
  std::vector<std::string> assignments_;
};

}  // namespace kiai::cli
