#include "hosting/worker/worker.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/factory.h"
#include "backend/measure/accuracy.h"
#include "backend/measure/calibration.h"
#include "backend/measure/sample_positions.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "base/threads/pacing.h"
#include "hosting/protocol/job_settings.h"
#include "rating/games.h"

namespace kiai::hosting {
namespace {

constexpr Seconds kPollPause{0.02};
constexpr double kLongestBackOff = 60;  // In call intervals.
// A match waits for each of its jobs, so a worker that has finished one soon asks for the next.
constexpr double kPauseAfterRating = 0.2;

// Not in INT8, whose rounding can be as large as a fault, and which has a check of its own.
void require_sound_device(backend::Model model, const net::Net& net, go::BoardSize size) {
  if (model.net->is_int8()) model = backend::load_for_boards(*model.backend, net, "", {});
  constexpr int kPositions = 3;
  const std::unique_ptr<backend::Backend> reference =
      backend::make_backend({.kind = backend::BackendKind::kReference});
  const net::Codec& codec = *model.codec;
  const std::vector<go::Position> positions =
      backend::sample_positions(*model.backend, model.net, size, kPositions, fresh_seed(), codec);
  const backend::Deviation deviation = backend::measure_deviation(
      positions, backend::evaluate_positions(*model.backend, model.net, positions, codec),
      backend::evaluate_positions(*reference, reference->load(net.graph), positions, codec), codec);
  // A faulty device is wrong by much more than this. Three positions say little about rounding,
  // which the host's audits judge.
  constexpr double kFault = 0.05;
  if (std::max(deviation.policy, deviation.win_rate) <= kFault) return;
  throw Error(fmt::format(
      "{} gives wrong answers with the run's net; see `kiai doctor`, or use --backend cpu",
      model.backend->info().device));
}

Digest digest_of_hex(std::string_view hex) {
  Digest digest{};
  for (std::size_t i = 0; i < digest.size(); ++i)
    std::from_chars(&hex[2 * i], &hex[2 * i] + 2, digest[i], 16);
  return digest;
}

}  // namespace

std::string this_build() {
  return KIAI_VERSION "+" + to_hex(sha256(read_file(executable_path(), 1 << 30))).substr(0, 12);
}

Worker::Worker(HostClient host, backend::Backend& backend, const WorkLimits& limits,
               const Path& folder, std::string build)
    : host_(std::move(host)),
      backend_(backend),
      limits_(limits),
      folder_(folder),
      build_(std::move(build)),
      spool_(folder / "spool") {}

WorkTotals Worker::run(const std::function<bool(const WorkTotals&)>& goes_on) {
  Random random(fresh_seed());
  double intervals = 1;
  double due = 0;
  for (const Stopwatch clock; goes_on(totals()); std::this_thread::sleep_for(kPollPause)) {
    if (running_job_) running_job_->check();
    if (rating_.valid() && rating_.wait_for(Seconds(0)) == std::future_status::ready) {
      totals_.rating_games += rating_.get();
      due = std::min(due, clock.seconds() + kPauseAfterRating);
    }
    if (clock.seconds() < due) continue;
    intervals = try_exchange() ? 1 : std::min(2 * intervals, kLongestBackOff);
    // With jitter, or all workers would come back at once after an outage.
    due = clock.seconds() + intervals * lease_.call_interval() * (0.5 + random.uniform());
  }
  finish();
  return totals();
}

void Worker::finish() {
  is_stopping_ = true;
  end_job();
  if (rating_.valid()) totals_.rating_games += rating_.get();
  const double patience = 2 * lease_.longest_commit_wait() + 2;
  for (const Stopwatch clock; try_exchange() && spool_.bytes() > 0 && clock.seconds() < patience;) {
    std::this_thread::sleep_for(Seconds(std::min(lease_.call_interval(), 1.0)));
  }
}

bool Worker::try_exchange() {
  spool_.seal();
  try {
    const std::vector<std::string> unsent = unsent_uploads();
    const CallReply reply =
        host_.call(next_call(), unsent.empty() ? "" : spool_.read(unsent.front()));
    if (!unsent.empty()) spool_.mark_sent(unsent.front());
    lease_.seconds = reply.lease_seconds;
    if (totals_.name.empty()) adopt_left_games(reply);
    totals_.name = one_line(reply.identity.name);
    totals_.all_time = reply.games;
    take_receipts(reply);
    if (!is_stopping_) follow(reply);
    send_uploads();
  } catch (const http::Unavailable& error) {
    if (std::exchange(totals_.why_offline, error.what()) != error.what() && !interrupted()) {
      log_line(
          fmt::format("Waiting for the host: {}. Games are kept on disk meanwhile.", error.what()));
    }
    return false;
  }
  if (!std::exchange(totals_.why_offline, {}).empty()) log_line("The host answers again.");
  return true;
}

// Games that this worker left in other folders: under an earlier invite, or as one of several.
void Worker::adopt_left_games(const CallReply& reply) {
  const std::string owner = to_hex(sha256(reply.run + '\n' + reply.identity.name));
  write_file_atomically(folder_ / "owner", owner);
  for (const Path& other : std::filesystem::directory_iterator(folder_.parent_path())) {
    std::error_code unreadable;
    if (std::filesystem::file_size(other / "owner", unreadable) != owner.size()) continue;
    if (read_file(other / "owner", owner.size()) != owner) continue;
    if (const std::optional<Descriptor> lock = try_lock_file(other / "lock")) {
      UploadSpool left(other / "spool");
      spool_.take_over(left);
    }
  }
}

Call Worker::next_call() const {
  Call call{.build = build_, .job = is_stopping_ ? -1 : job_.id};
  if (!is_stopping_ && !rating_.valid())
    call.rating_games = rating::rating_games_at_once(backend_.info());
  for (const UploadSpool::Entry& entry : spool_.entries()) {
    if (call.pending.size() < Call::kMostPending) call.pending.push_back(entry.id);
  }
  return call;
}

void Worker::take_receipts(const CallReply& reply) {
  for (const Receipt& receipt : reply.receipts) {
    if (!spool_.remove(receipt.upload)) continue;
    totals_.confirmed += receipt.games;
    if (!receipt.cause.empty() && std::exchange(last_complaint_, receipt.cause) != receipt.cause) {
      log_line(fmt::format("The run did not take some games: {}.", one_line(receipt.cause)));
    }
  }
}

// Only uploads that the next call asks about, since only those can get a receipt.
std::vector<std::string> Worker::unsent_uploads() const {
  std::vector<UploadSpool::Entry> entries = spool_.entries();
  entries.resize(std::min(entries.size(), Call::kMostPending));
  std::vector<std::string> unsent;
  for (const UploadSpool::Entry& entry : entries) {
    if (!entry.since_sent || entry.since_sent->seconds() >= lease_.resend_after())
      unsent.push_back(entry.id);
  }
  return unsent;
}

// Stops early if the next call is overdue.
void Worker::send_uploads() {
  const Stopwatch clock;
  for (const std::string& id : unsent_uploads()) {
    if (clock.seconds() > 4 * lease_.call_interval()) return;
    host_.upload(spool_.read(id));
    spool_.mark_sent(id);
  }
}

void Worker::follow(const CallReply& reply) {
  if (reply.job.id != 0) job_ = reply.job;
  if (job_.id == 0 || reply.net.empty()) return;
  const std::optional<backend::Model> model =
      model_of(reply.net, params_of(job_.terms), /*may_use_int8=*/true);
  if (!model) return;

  const selfplay::SelfPlayer player{model->net, digest_of_hex(reply.net), reply.simulations,
                                    model->codec};
  if (!running_job_ || running_job_->job() != job_.id) {
    end_job();
    running_job_.emplace(backend_, job_, UploadLabel{reply.identity.name, build_, job_.id}, player,
                         limits_, spool_);
  } else if (running_job_->takes(player)) {
    running_job_->set_player(player);
  } else {
    // To start this job again would repeat its seeds, so the next call asks for another.
    end_job();
    job_ = {};
  }
  if (reply.rating.id != 0)
    start_rating(reply.rating, {reply.identity.name, build_, reply.rating.id});
}

void Worker::start_rating(const Job& job, const UploadLabel& label) {
  const selfplay::SelfPlayParams params = params_of(job.terms);
  const std::optional<backend::Model> first = model_of(job.nets[0], params, /*may_use_int8=*/false);
  const std::optional<backend::Model> second =
      model_of(job.nets[1], params, /*may_use_int8=*/false);
  if (!first || !second) return;
  rating_ = std::async(std::launch::async, [=, this] {
    lower_thread_priority();
    DutyCycle duty(limits_.duty);
    const Upload upload{
        label, rating::play_rating_games({params, job.terms.rating_visits}, {*first, *second},
                                         job.seed, static_cast<int>(job.games), [&] {
                                           duty.rest_if_due({});
                                           return !is_stopping_;
                                         })};
    if (!upload.games.empty()) spool_.add(upload);
    return std::ssize(upload.games);
  });
}

void Worker::end_job() {
  if (!running_job_) return;
  running_job_->end();
  totals_ = totals();
  running_job_.reset();
}

std::optional<backend::Model> Worker::model_of(const std::string& hash,
                                               const selfplay::SelfPlayParams& params,
                                               bool may_use_int8) {
  const bool tries_int8 = may_use_int8 && backend_.info().wants_int8;
  const std::string name = tries_int8 ? hash + " for self-play" : hash;
  if (const auto known = std::ranges::find(models_, name, &backend::Model::name);
      known != models_.end())
    return *known;
  const std::optional<std::string> bytes = host_.net(hash, folder_ / "nets");
  if (!bytes) return std::nullopt;
  const net::Net net = net::decode_net(*bytes);
  const backend::Model model = backend::load_for_boards(
      backend_, net, name, tries_int8 ? params.sizes() : std::vector<go::BoardSize>());
  model.require_size(params.size);
  if (!std::exchange(has_checked_device_, true)) require_sound_device(model, net, params.size);
  if (models_.size() == 3) models_.pop_back();
  return models_.emplace_front(model);
}

WorkTotals Worker::totals() const {
  WorkTotals now = totals_;
  now.waiting_bytes = spool_.bytes();
  if (!running_job_) return now;
  now.played += running_job_->games();
  now.evaluations += running_job_->evaluations();
  now.resignations = running_job_->resignations();
  return now;
}

}  // namespace kiai::hosting
