#include "cli/training/recipe_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/options/config_file.h"
#include "net/model/named_nets.h"
#include "net/store/installed_nets.h"

namespace kiai::cli {
namespace {

// A run remembers the file that a net's name stands for now. Settings that take `builtin` are nets.
train::RecipeRequest with_nets_located(train::RecipeRequest request) {
  Options options;
  request.declare(options);
  for (const auto& [name, value] : request.chosen()) {
    const std::optional<PathSyntax>& paths = options.find(name).paths;
    if (paths && std::ranges::count(paths->words, net::kBuiltInNet) > 0 &&
        std::ranges::count(paths->words, value) == 0) {
      options.set(name, net::locate_net(value));
    }
  }
  return request;
}

}  // namespace

void RecipeOptions::declare(Options& options) {
  request_.declare(options);
  options.begin_group("Other ways to give these settings");
  options.add_text("config", config_file_, "FILE",
                   "A TOML file of settings, with lines such as: minutes = 30");
  options.add_list("set", assignments_, "KEY=VALUE", "One setting, which wins over the file's");
}

train::RecipeRequest RecipeOptions::request() const {
  train::RecipeRequest request = request_;
  // Of two values for one name, the later wins.
  for (const std::string& assignment : std::views::reverse(assignments_)) {
    const auto [name, value] = split_assignment(assignment);
    request.fill({{std::string(name), std::string(value)}});
  }
  if (config_file_.empty()) return with_nets_located(request);
  // The file may be the recipe that an earlier release stored in a net.
  const Settings file = train::without_removed_settings(read_config_file(config_file_));
  try {
    request.fill(file);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", config_file_, error.what()));
  }
  return with_nets_located(request);
}

}  // namespace kiai::cli
