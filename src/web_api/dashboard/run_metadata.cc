#include "web_api/dashboard/run_metadata.h"

#include "base/text/json.h"
#include "data/run/run_directory.h"
#include "net/formats/native/safetensors.h"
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

}  // namespace kiai::web_api
