#include <fmt/format.h>

#include "backend/factory.h"
#include "base/active_stopwatch.h"
#include "base/log.h"
#include "base/os/system.h"
#include "cli/bench/bench.h"
#include "cli/trainer_process.h"
#include "hosting/host_status.h"
#include "hosting/in_process_host.h"
#include "hosting/protocol/job_settings.h"
#include "hosting/worker/host_client.h"
#include "selfplay/selfplay.h"
#include "web_api/throttled.h"

namespace kiai::cli {
namespace {

constexpr int kLoadThreads = 4;
constexpr std::size_t kMostUploadsOut = 2;

// No machine could play games as fast as they are sent, so the same ones go again under fresh
// seeds. A search follows from its seed. So that an audit costs what an honest worker's does, it
// repeats the search with the seed that the game was played with.
hosting::Auditor auditor_of_copies(const std::vector<data::GameRecord>& originals) {
  return [&](const data::GameRecord& copy, auto&&... rest) {
    return hosting::audit_game(*std::ranges::find(originals, copy.turns, &data::GameRecord::turns),
                               rest...);
  };
}

class SimulatedWorker {
 public:
  SimulatedWorker(const hosting::Invite& invite, std::string name)
      : host_(invite), label_{std::move(name), "bench"} {}

  // A call with an upload, as a real worker makes in each interval. False if it has too much out.
  bool exchange(const std::vector<data::GameRecord>& games) {
    std::string packed;
    if (label_.job != 0 && pending_.size() < kMostUploadsOut) {
      hosting::Upload upload{label_, games};
      for (data::GameRecord& game : upload.games) game.seed = seed_++;
      packed = hosting::pack_upload(upload);
      pending_.push_back(hosting::upload_id(packed));
    }
    const hosting::CallReply offer =
        host_.call({.build = label_.build, .job = label_.job, .pending = pending_}, packed);
    for (const hosting::Receipt& receipt : offer.receipts) std::erase(pending_, receipt.upload);
    if (offer.job.id == 0) return pending_.size() < kMostUploadsOut;
    label_.job = offer.job.id;
    seed_ = offer.job.seed;
    return true;
  }

 private:
  hosting::HostClient host_;
  hosting::UploadLabel label_;
  std::uint64_t seed_ = 0;
  std::vector<std::string> pending_;
};

class BenchServeCommand final : public BenchCommand {
 public:
  // An audit costs what a search does, and `builtin` is far larger than a run's first nets.
  BenchServeCommand() : BenchCommand(/*default_seconds=*/30, net::kNetForAllBoards) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("workers", workers_, {kLoadThreads, 10'000}, "Simulated workers");
    options.add("upload-games", upload_games_, {1, 100}, "Games in each upload");
    options.add("simulations", simulations_, {1, 10'000},
                "Simulations a move, in the games and so in the audits");
    options.add("audit-every", rules_.audit_every, {1, 1'000'000},
                "Repeat one search in this many games");
    options.add_flag("tls", has_tls_, "Speak HTTPS; --no-tls speaks plain HTTP, as behind a proxy");
  }

 private:
  bool times_backend() const override { return false; }

  struct Reading {
    double seconds, host_cpu_seconds, load_cpu_seconds;
    std::int64_t games, resident_bytes, ledger_bytes;
  };

  void measure(const Invocation& invocation) override {
    const hosting::BusConnector connect = connector_of(invocation);
    const net::Net net = open_net();
    const std::string net_file = net::encode_net(net);
    selfplay::SelfPlayParams params{.size = size(), .is_audited = true};
    params.start.komi = {.spread = 0, .wide_share = 0};  // So that a game fits any seed.
    const std::vector<data::GameRecord> games = play_samples(net, sha256(net_file), params);

    const hosting::Plan plan{hosting::job_settings_for(params, simulations_, simulations_, 1),
                             simulations_,
                             {},
                             0,
                             40'000,
                             1'000'000};
    const hosting::InProcessHost host(connect, rules_, plan, net_file, has_tls_,
                                      auditor_of_copies(games));
    std::vector<SimulatedWorker> workers;
    workers.reserve(workers_);
    for (int i = 0; i < workers_; ++i)
      workers.emplace_back(host.invite(std::to_string(i), /*is_trusted=*/true), std::to_string(i));

    ThreadGroup load;
    for (int first = 0; first < kLoadThreads; ++first) {
      load.start([&, first](const std::stop_token& stop) {
        for (std::size_t i = first; !stop.stop_requested();
             i = i + kLoadThreads < workers.size() ? i + kLoadThreads : first) {
          const double before = thread_seconds();
          const bool may_send = workers[i].exchange(games);
          load_cpu_seconds_ += thread_seconds() - before;
          if (!may_send) pause_for(0.05, stop);  // A real worker would wait seconds.
        }
      });
    }
    // Workers first fetch their jobs. The first quarter then fills the queues and the caches.
    while (host.ledger().integer("SELECT count(*) FROM jobs") < workers_ && pause_for(0.1, {}))
      load.check();
    std::vector<Reading> readings;
    for (int quarter = 0; quarter < 4; ++quarter) {
      pause_for(seconds() / 4, {});
      load.check();
      host.check();
      readings.push_back(read(host));
    }
    report_on(host, games, readings);
  }

  std::vector<data::GameRecord> play_samples(const net::Net& net, const Digest& digest,
                                             const selfplay::SelfPlayParams& params) {
    log_line(fmt::format("Playing {} games to send.", upload_games_));
    const std::unique_ptr<backend::Backend> backend = open_backend(1);
    Channel<data::GameRecord> finished(upload_games_);
    const selfplay::SelfPlay selfplay(
        *backend, params, {.threads = threads(), .games_per_batch = 1, .batch = 16},
        {backend->load(net.graph), digest, simulations_, net.codec}, 1, finished);
    std::vector<data::GameRecord> games;
    while (std::ssize(games) < upload_games_) {
      selfplay.check();
      if (std::optional<data::GameRecord> game = finished.pop_within(Seconds(1)))
        games.push_back(std::move(*game));
    }
    return games;
  }

  Reading read(const hosting::InProcessHost& host) const {
    const ProcessUse own = use_of_process();
    const ProcessUse nats = use_of_process(host.nats_process());
    return {clock_.seconds(),
            own.cpu_seconds + nats.cpu_seconds - load_cpu_seconds_,
            load_cpu_seconds_,
            data::RunIndex(host.run(), /*create=*/false).totals().games,
            own.resident_bytes + nats.resident_bytes,
            host.ledger().integer(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")};
  }

  void report_on(const hosting::InProcessHost& host, const std::vector<data::GameRecord>& games,
                 const std::vector<Reading>& readings) {
    const Reading& first = readings.front();
    const Reading& last = readings.back();
    const auto committed = static_cast<double>(last.games - first.games);
    if (committed == 0) throw Error("no game was stored in that time; raise --seconds");
    hosting::HostStatus status =
        hosting::host_status(host.ledger(), data::RunIndex(host.run(), /*create=*/false));
    report("workers", workers_);
    report("games_per_second", committed / (last.seconds - first.seconds));
    report("host_cpu_us_per_game",
           1e6 * (last.host_cpu_seconds - first.host_cpu_seconds) / committed);
    report("workers_cpu_us_per_game",
           1e6 * (last.load_cpu_seconds - first.load_cpu_seconds) / committed);
    report("upload_bytes_per_game",
           std::ssize(hosting::pack_upload({{"", "bench"}, games})) / upload_games_);
    report("ledger_bytes_per_game",
           static_cast<double>(last.ledger_bytes - first.ledger_bytes) / committed);
    report("audits", status.counters["audits"]);
    report("failed_audits", status.counters["failed_audits"]);
    for (std::size_t i = 0; i < readings.size(); ++i) {
      report(fmt::format("resident_mb_quarter_{}", i + 1), readings[i].resident_bytes / 1'000'000);
    }
    if (status.counters["uploads_refused"] > 0) fail("the host refused honest games");
  }

  int workers_ = 1000;
  int upload_games_ = 10;
  int simulations_ = 32;
  bool has_tls_ = true;
  hosting::HostSettings rules_{.spare_audit_share = 0};
  ActiveStopwatch clock_;
  std::atomic<double> load_cpu_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_bench_serve_command() {
  return std::make_unique<BenchServeCommand>();
}

}  // namespace kiai::cli
