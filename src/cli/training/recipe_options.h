// The three ways to give a recipe's settings: flags, `--set` and `--config`.
#pragma once

#include "cli/command.h"
#include "train/recipe/recipe.h"

namespace kiai::cli {

class RecipeOptions {
 public:
  // The defaults are only for the help.
  explicit RecipeOptions(const Settings& defaults = {}) : flags_(train::Recipe::from(defaults)) {}

  void declare(Options& options);

  // Validated, under their declared names. Flags beat `--set`, which beats the config file.
  Settings settings(const Invocation& invocation) const;

 private:
  train::Recipe flags_;
  std::string config_file_;
  std::vector<std::string> assignments_;
};

}  // namespace kiai::cli
