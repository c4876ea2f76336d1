// Keeps a run within the user's `disk-mb`, if there is one, and stops it before the disk is full.
#pragma once

#include <cstdint>

#include "data/run/run_directory.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

class DiskBudget {
 public:
  DiskBudget(data::RunDirectory& directory, const Recipe& recipe);

  // Games can be deleted only once a checkpoint has taken them in, so a limit may call for one.
  bool needs_checkpoint(std::int64_t rows_since_last) const;
  // Deletes what is over the limit, but not the net of that number, and says so the first time.
  void enforce_limit(std::int64_t champion);
  // Says how much has been deleted, if anything has.
  void report() const;

  // Looks at the disk's free space.
  void check_room();
  // Whether a check has found little more room than the run needs to save its work and stop.
  bool is_out_of_room() const { return is_out_of_room_; }
  // Throws in that case.
  void require_room() const;

 private:
  data::RunDirectory& directory_;
  std::int64_t limit_bytes_;  // 0 for none.
  std::int64_t row_bytes_;
  std::int64_t round_bytes_;
  data::RunDirectory::Deleted deleted_;
  bool is_out_of_room_ = false;
};

}  // namespace kiai::train
