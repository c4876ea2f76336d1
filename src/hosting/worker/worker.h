// A volunteer's side of a hosted run: the whole of `kiai contribute`.
#pragma once

#include <deque>
#include <future>

#include "hosting/host_settings.h"
#include "hosting/worker/host_client.h"
#include "hosting/worker/running_job.h"

namespace kiai::hosting {

struct WorkTotals {
  std::string name;
  std::int64_t played = 0;  // Self-play games since this process started.
  std::int64_t rating_games = 0;
  std::int64_t evaluations = 0;
  std::int64_t confirmed = 0;  // Likewise, with games that an earlier process left.
  std::int64_t all_time = 0;   // All of this worker's games that the run holds.
  std::int64_t waiting_bytes = 0;
  selfplay::ResignSummary resignations;  // Of the latest job.
  std::string why_offline;               // Empty while the host answers.
};

class Worker {
 public:
  // `folder` keeps its games and nets. The caller holds the file `lock` in it.
  Worker(HostClient host, backend::Backend& backend, const WorkLimits& limits, const Path& folder,
         std::string build);
  ~Worker() { is_stopping_ = true; }

  // Plays until `goes_on`, which is called often, says no. It then gives the run a few seconds to
  // confirm the last games. Throws if the host turns it away or the device is faulty.
  WorkTotals run(const std::function<bool(const WorkTotals&)>& goes_on);

 private:
  // False if the host could not be reached.
  bool try_exchange();
  std::vector<std::string> unsent_uploads() const;
  void send_uploads();
  void adopt_left_games(const CallReply& reply);
  Call next_call() const;
  void take_receipts(const CallReply& reply);
  void follow(const CallReply& reply);
  void start_rating(const Job& job, const UploadLabel& label);
  void end_job();
  void finish();
  std::optional<backend::Model> model_of(const std::string& hash,
                                         const selfplay::SelfPlayParams& params, bool may_use_int8);
  WorkTotals totals() const;

  const HostClient host_;
  backend::Backend& backend_;
  const WorkLimits limits_;
  const Path folder_;
  const std::string build_;

  UploadSpool spool_;
  Lease lease_{6};  // Until the host names its own.
  WorkTotals totals_;
  std::string last_complaint_;
  bool has_checked_device_ = false;
  std::atomic<bool> is_stopping_ = false;

  Job job_;
  std::deque<backend::Model> models_;  // Newest first.
  std::optional<RunningJob> running_job_;
  std::future<std::int64_t> rating_;  // Last, so that it is waited for first.
};

// The version and the hash of this program.
std::string this_build();

}  // namespace kiai::hosting
