#include "web_api/dashboard/run_metadata.h"

#include "base/options/config_file.h"
#include "base/options/options.h"
#include "base/text/json.h"
#include "data/run/run_directory.h"
#include "web_api/dashboard/run_files.h"

namespace kiai::web_api {

std::optional<bool> has_finished(const Path& directory) {
  net::Metadata metadata = net::peek_metadata(
      file_within(directory, data::RunDirectory::kCheckpointName), "kiai-checkpoint");
  if (is_nested_too_deeply(metadata["run"])) return std::nullopt;
  WebJson run = WebJson::parse(metadata["run"], nullptr, /*allow_exceptions=*/false);
  if (!run.is_object()) return std::nullopt;
  return run["goal_seconds"] <= run["seconds"];
}

std::optional<TrainingSetup> training_setup(const net::Metadata& provenance) {
  const auto recipe = provenance.find("recipe");
  if (recipe == provenance.end()) return std::nullopt;
  TrainingSetup setup;
  Options options;
  go::declare_board_size(options, setup.size);
  go::declare_rules(options, setup.rules);
  try {
    const Settings settings = parse_config(recipe->second);
    for (const Option& option : options.all()) {
      if (settings.contains(option.name)) options.set(option.name, settings.at(option.name));
    }
  } catch (const Error&) {
    return std::nullopt;  // The net itself may still be sound.
  }
  return setup;
}

}  // namespace kiai::web_api
