#include "train/checkpoint/rollback.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "base/random.h"
#include "base/text/text.h"
#include "data/run/run_history.h"
#include "net/formats/net_file.h"
#include "train/checkpoint/resume.h"
#include "train/checkpoint/warm_start.h"

namespace kiai::train {
namespace {

Path rollback_order(const Path& run) { return run / "rollback.safetensors"; }

}  // namespace

Path kept_checkpoint(const Path& run, std::int64_t net_number) {
  return run / data::RunDirectory::kOldCheckpointsName /
         fmt::format("{:06}.safetensors", net_number);
}

void keep_for_rollback(const Path& run, std::int64_t net_number) {
  const Path current = run / data::RunDirectory::kCheckpointName;
  const Path kept = kept_checkpoint(run, net_number);
  make_directory(kept.parent_path());
  // A checkpoint is replaced and never changed, so a link is as good as a copy.
  std::error_code no_link;
  std::filesystem::create_hard_link(current, kept, no_link);
  if (!std::filesystem::exists(kept))
    write_file_atomically(kept, read_file(current, 8 * net::kMaxNetBytes));

  for (const std::int64_t number : kept_checkpoints(run)) {
    const std::int64_t lowest_bit = number & -number;
    if (number > 0 && net_number - number >= 4 * lowest_bit)
      std::filesystem::remove(kept_checkpoint(run, number));
  }
}

std::vector<std::int64_t> kept_checkpoints(const Path& run) {
  std::vector<std::int64_t> numbers;
  std::error_code missing;
  for (const Path& file : std::filesystem::directory_iterator(
           run / data::RunDirectory::kOldCheckpointsName, missing)) {
    const auto number = parse_number<std::int64_t>(file.stem().string());
    if (number && file == kept_checkpoint(run, *number)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

void order_rollback(const Path& run, std::int64_t net_number) {
  const Path file = kept_checkpoint(run, net_number);
  if (!std::filesystem::exists(file)) {
    throw UsageError(fmt::format(
        "the run keeps no checkpoint of net {}; `kiai rollback DIR` lists those that it does",
        net_number));
  }
  write_file_atomically(rollback_order(run), encode_checkpoint(read_checkpoint(file)));
}

bool is_rollback_ordered(const Path& run) { return std::filesystem::exists(rollback_order(run)); }

void carry_out_rollback(data::RunDirectory& directory, Checkpoint& checkpoint) {
  const Checkpoint earlier = read_checkpoint(rollback_order(directory.path()));
  RunState& run = checkpoint.run;
  // The run may have grown since.
  const Recipe recipe = Recipe::from(run.settings);
  checkpoint.tensors = grow_state(earlier.tensors, net_shape_of(earlier.run), recipe.shape,
                                  derive_seed(recipe.seed, run.net_number), recipe.selfplay.size);
  run.cold_start_step = run.steps;
  run.champion = run.net_number = directory.next_net_number();
  export_net(checkpoint);
  commit(directory, checkpoint);
  data::RunIndex(directory.path(), /*create=*/true)
      .set_mark(data::RunIndex::Mark::kUngatedNet, run.net_number);
  std::filesystem::remove(rollback_order(directory.path()));
  data::add_to_history(directory.path(),
                       {data::HistoryEvent::Kind::kRollback, earlier.run.net_number});
  log_line(fmt::format("Rolled back: net {} has the weights of net {}.", run.net_number,
                       earlier.run.net_number));
}

}  // namespace kiai::train
