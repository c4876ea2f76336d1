// What a user asks of a training run, gathered from all the places that can say it. In order of
// precedence: the command line, --set, a config file, what the run remembers, the preset, the
// teacher and the hardware. Text is parsed as it comes in, straight into the fields of a Recipe.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/options/options.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

class RecipeRequest {
 public:
  RecipeRequest() = default;
  RecipeRequest(const Settings& settings) { fill(settings); }
  RecipeRequest(std::initializer_list<Settings::value_type> settings) { fill(settings); }

  // Declares the recipe's options, so that setting one chooses it.
  void declare(Options& options);

  // These throw UsageError for an unknown name or a bad value.
  // Chooses a setting, even if it was chosen before. Returns its declared name.
  std::string set(std::string_view name, std::string_view value);
  // Chooses those of `settings` that are still open.
  void fill(const Settings& settings);
  // Changes the defaults of those that are still open. They stay open, and no run remembers them.
  void assume(const Settings& defaults);

  // Tells it of the net that `teacher` names, on which some defaults depend.
  void describe_teacher(const net::NetTraits& traits) { teacher_ = traits; }
  void describe_custom_model(const CustomTraits& traits) { values_.custom = traits; }

  // So that the run finds its files from any working directory.
  void make_paths_absolute();

  bool has(const std::string& name) const { return chosen_.contains(name); }
  // What was chosen, as a checkpoint stores it.
  Settings chosen() const;

  // With the preset's and the teacher's defaults. What suits the hardware is still automatic.
  Recipe recipe() const;
  // With every value. Throws UsageError if settings contradict each other.
  Recipe resolve(const Hardware& hardware) const;

 private:
  Options options();
  void assume_preset();

  Recipe values_;
  std::set<std::string> chosen_;
  std::optional<net::NetTraits> teacher_;
};

// Whether an earlier release stored this setting, which never had an effect and is gone.
bool is_removed_setting(std::string_view name);
Settings without_removed_settings(Settings stored);

}  // namespace kiai::train
