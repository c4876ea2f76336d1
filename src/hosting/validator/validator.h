// Takes uploads from Queue::kUploads, replays every game, audits some, and passes them on with what
// it found. It holds only caches, so a run may have any number of validators.
#pragma once

#include <deque>

#include "backend/model.h"
#include "base/threads/pacing.h"
#include "hosting/protocol/net_cache.h"
#include "hosting/protocol/upload.h"
#include "hosting/validator/audit.h"
#include "selfplay/params.h"

namespace kiai::hosting {

using Auditor = std::function<decltype(audit_game)>;

class Validator {
 public:
  Validator(Bus& bus, backend::Backend& backend, const HostSettings& settings,
            Auditor auditor = audit_game);

  void run(const std::stop_token& stop);

 private:
  struct KnownJob {
    Job job;  // Without the text of its settings.
    std::shared_ptr<const selfplay::SelfPlayParams> params;
    int uploads = 0;
  };

  void pass_on(const Delivery& delivery);
  void inspect(std::string_view packed, UploadReport& report);
  void audit(const Upload& upload, const KnownJob& known, UploadReport& report);
  // Null if the run never gave it out.
  KnownJob* find_job(std::int64_t id);
  const backend::Model* find_model(const std::string& sha256);

  Bus& bus_;
  backend::Backend& backend_;
  const HostSettings settings_;
  const Auditor auditor_;
  Random random_{fresh_seed()};
  TokenBucket spare_seconds_;
  std::map<std::int64_t, KnownJob> jobs_;
  std::map<std::string, std::shared_ptr<const selfplay::SelfPlayParams>> params_;  // By their text.
  NetCache nets_;
  std::deque<backend::Model> models_;  // Named by their hashes; newest first.
};

}  // namespace kiai::hosting
