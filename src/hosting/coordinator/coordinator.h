// The one process that adds games to a hosted run. It takes uploads from Queue::kChecked,
// commits them, keeps the matches going, and answers the other processes' questions.
#pragma once

#include "base/stopwatch.h"
#include "data/run/run_directory.h"
#include "hosting/coordinator/upload_acceptor.h"
#include "hosting/protocol/bus.h"

namespace kiai::hosting {

class Coordinator {
 public:
  // Throws if another process adds games to the run.
  Coordinator(const Path& run, Bus& bus, const HostSettings& settings);

  // Commits what it holds before it returns.
  void run(const std::stop_token& stop);

 private:
  void collect(const std::stop_token& stop);
  bool is_commit_due(const Plan& plan) const;
  void commit(const Plan& plan);
  void maintain(const Plan& plan);

  Bus& bus_;
  const HostSettings settings_;
  data::RunDirectory directory_;
  data::RunIndex index_;
  Ledger ledger_;
  UploadAcceptor acceptor_{ledger_, settings_};

  // Not yet committed.
  std::vector<CheckedUpload> uploads_;
  std::vector<std::function<void()>> acknowledgements_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
  Stopwatch oldest_;

  // The terms of the last chunk, and the settings that it recorded for them.
  std::optional<JobSettings> chunk_terms_;
  std::string chunk_settings_;

  Stopwatch since_matches_;
  Stopwatch since_pruning_;
};

}  // namespace kiai::hosting
