// Where a run's nets would put the first stone. One thread at a time.
#pragma once

#include <map>
#include <span>

#include "data/run/run_index.h"
#include "web_api/json.h"

namespace kiai::web_api {

class RunOpenings {
 public:
  explicit RunOpenings(Path directory) : directory_(std::move(directory)) {}

  // The raw policies of a few generations, oldest first. Each costs one evaluation on the CPU,
  // once.
  WebJson of(std::span<const data::NetEntry> nets);

 private:
  Path directory_;
  std::map<std::string, WebJson> openings_;  // By the net's hash.
};

}  // namespace kiai::web_api
