#include "cli/training/recipe_options.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/options/config_file.h"
#include "base/text/text.h"

namespace kiai::cli {

void RecipeOptions::declare(Options& options) {
  options.add_text("config", config_file_, "a TOML file", "Settings, named like the options below");
  options.add_list("set", assignments_, "KEY=VALUE", "One setting; may be repeated");
  flags_.declare(options);
}

Settings RecipeOptions::settings(const Invocation& invocation) const {
  train::Recipe recipe;
  Options options;
  recipe.declare(options);
  Settings settings;
  const auto take = [&](std::string_view name, std::string_view value) {
    options.set(name, value);
    const Option& option = options.find(name);
    settings[option.name] = option.show();
  };

  if (!config_file_.empty()) {
    for (const auto& [name, value] : read_config_file(config_file_)) {
      try {
        take(name, value);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", config_file_, error.what()));
      }
    }
  }
  for (const std::string_view assignment : assignments_) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw UsageError(fmt::format("--set {} has no value; write --set KEY=VALUE", assignment));
    }
    take(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
  }
  for (const Option& option : options.all()) {
    const auto flag = invocation.given.find(option.name);
    if (flag != invocation.given.end()) take(option.name, flag->second);
  }
  return settings;
}

}  // namespace kiai::cli
