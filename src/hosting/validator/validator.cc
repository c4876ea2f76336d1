#include "hosting/validator/validator.h"

#include <algorithm>

#include "hosting/protocol/job_settings.h"
#include "hosting/validator/game_check.h"

namespace kiai::hosting {
namespace {

constexpr int kUploadsAtOnce = 8;
// Audits for each upload that is from a new worker, or holds rating games.
constexpr int kCloseAudits = 4;
constexpr int kMostRatingUploads = 3;  // Of one job, since each costs those audits.
constexpr std::size_t kJobsKept = 50'000;
constexpr std::size_t kModelsKept = 6;
constexpr double kRetrySeconds = 0.2;

std::string find_any_forgery(const Upload& upload, const std::string& sender, const Job& job,
                             const selfplay::SelfPlayParams& params) {
  if (upload.label.worker != sender) return "it has another worker's name";
  if (job.worker != sender) return "its job is another worker's";
  // Otherwise a worker could keep back the games that it did not like.
  if (job.is_rating() && std::ssize(upload.games) != job.games)
    return "it lacks some of its job's games";
  for (std::size_t i = 0; i < upload.games.size(); ++i) {
    if (job.is_rating() && upload.games[i].seed != job.seed + i)
      return "its games are out of order";
    std::string forgery = find_forgery(upload.games[i], job, params);
    if (!forgery.empty()) return forgery;
  }
  return "";
}

}  // namespace

Validator::Validator(Bus& bus, backend::Backend& backend, const HostSettings& settings,
                     Auditor auditor)
    : bus_(bus),
      backend_(backend),
      settings_(settings),
      auditor_(std::move(auditor)),
      spare_seconds_(settings.spare_audit_share, settings.spare_audit_share),
      nets_(bus) {}

void Validator::run(const std::stop_token& stop) {
  std::vector<Delivery> leased;
  while (!stop.stop_requested()) {
    try {
      if (leased.empty()) leased = bus_.lease(Queue::kUploads, kUploadsAtOnce);
      for (; !leased.empty(); leased.erase(leased.begin())) pass_on(leased.front());
    } catch (const http::Unavailable&) {
      pause_for(kRetrySeconds, stop);
    }
  }
}

void Validator::pass_on(const Delivery& delivery) {
  const Envelope envelope = Envelope::open(delivery.body);
  auto report = from_message<UploadReport>(envelope.label);
  inspect(envelope.content, report);
  bus_.enqueue(
      Queue::kChecked, report.message_id(),
      Envelope{to_message(report), report.fault.empty() ? envelope.content : ""}.wrapped());
  delivery.finish();
}

void Validator::inspect(std::string_view packed, UploadReport& report) {
  Upload upload;
  try {
    upload = unpack_upload(packed);
  } catch (const Error& error) {
    report.fault = error.what();  // An honest worker's disk could be to blame.
    return;
  }
  KnownJob* known = find_job(upload.label.job);
  if (known == nullptr) {
    report.fault = "the run does not know its job";
    return;
  }
  report.fault = find_any_forgery(upload, report.worker, known->job, *known->params);
  report.is_forged = !report.fault.empty();
  if (report.is_forged) return;
  if (known->job.is_rating() && known->uploads >= kMostRatingUploads) {
    report.fault = "its job's games have come too often";
    return;
  }
  audit(upload, *known, report);
  ++known->uploads;
}

void Validator::audit(const Upload& upload, const KnownJob& known, UploadReport& report) {
  const auto games = static_cast<int>(upload.games.size());
  const int by_rate = (games + random_.below(settings_.audit_every)) / settings_.audit_every;
  const int due = std::max(by_rate, report.is_new || known.job.is_rating() ? kCloseAudits : 0);
  // Games are drawn by their rows, so that many short honest games cannot hide a few long false
  // ones.
  std::vector<float> weights(games);
  std::ranges::transform(upload.games, weights.begin(), [&](const data::GameRecord& game) {
    return known.job.is_rating() ? 1 : game.row_count();
  });
  const ModelSource models = [this](const std::string& sha256) { return find_model(sha256); };
  for (int count = 0; count < due || (count < games && spare_seconds_.credit() > 0); ++count) {
    const Stopwatch clock;
    const data::GameRecord& game = upload.games[random_.weighted(weights)];
    if (const auto agrees = auditor_(game, known.job, *known.params, models, random_))
      report.audits.push_back(*agrees);
    if (count >= due) spare_seconds_.spend(clock.seconds());
  }
}

Validator::KnownJob* Validator::find_job(std::int64_t id) {
  if (const auto known = jobs_.find(id); known != jobs_.end()) return &known->second;
  auto job = from_message<Job>(bus_.ask(Topic::kJob, std::to_string(id)));
  if (job.id == 0) return nullptr;
  if (jobs_.size() == kJobsKept) jobs_.clear();
  std::shared_ptr<const selfplay::SelfPlayParams>& params = params_[job.terms.settings];
  if (!params) params = std::make_shared<const selfplay::SelfPlayParams>(params_of(job.terms));
  std::string().swap(job.terms.settings);
  return &(jobs_[id] = {std::move(job), params});
}

const backend::Model* Validator::find_model(const std::string& sha256) {
  if (const auto known = std::ranges::find(models_, sha256, &backend::Model::name);
      known != models_.end())
    return &*known;
  const std::shared_ptr<const std::string> bytes = nets_.find(sha256);
  if (!bytes) return nullptr;
  if (models_.size() == kModelsKept) models_.pop_back();
  return &models_.emplace_front(backend::Model::load(backend_, net::decode_net(*bytes), sha256));
}

}  // namespace kiai::hosting
