#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "backend/factory.h"
#include "base/active_stopwatch.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/os/system.h"
#include "cli/command.h"
#include "hosting/worker/own_secret.h"
#include "hosting/worker/worker.h"
#include "http/server.h"

namespace kiai::cli {
namespace {

Path usual_state_folder() {
  if (const std::optional<Path> folder = state_folder()) return *folder;
  throw UsageError("there is no home directory to keep games in; name a folder with --dir");
}

// Several workers may share an invite, as one for each GPU does. Each takes the first free folder.
std::pair<Path, Descriptor> claim_work_folder(const Path& parent, const hosting::Invite& invite) {
  for (int number = 1;; ++number) {
    const Path folder =
        parent / fmt::format("{}-{}", hosting::hash_of_token(invite.token).substr(0, 12), number);
    make_directory(folder);
    if (std::optional<Descriptor> lock = try_lock_file(folder / "lock"))
      return {folder, std::move(*lock)};
  }
}

std::string count_words(std::int64_t count) { return format_count(static_cast<double>(count)); }

class ContributeCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("INVITE", invite_,
                         "A file that holds the host's invite, or the address of an open run. The "
                         "invite itself works too, but this machine's other users can then see it");
    options.add_text("name", name_, "NAME", "Your public name in an open run");
    options.add_or_none("minutes", minutes_, 1e7, "A limit on the time to work; Ctrl-C stops too");
    options.add("share", share_, {0.01, 1}, "The share of the machine to use");
    options.add_or_auto("threads", threads_, 1024, "Threads that play games");
    backend_.declare(options);
    backend_.declare_precision(options);
    options.add_text("dir", parent_, "DIR",
                     "Where games and nets are kept; without it, ~/.local/state/kiai");
    options.add("spool-mb", spool_megabytes_, {1, 1'000'000},
                "Play waits while this many MB of games are not confirmed");
    options.add_text("mirror", mirror_, "URL", "Ask this server for nets first");
    options.add_flag("tls", requires_tls_, "Refuse an invite that would travel unencrypted");
    options.add_flag("json", json_, "Print the totals as JSON");
  }

  void run(const Invocation& /*invocation*/) override {
    const Path parent = parent_.empty() ? usual_state_folder() : Path(parent_);
    hosting::Invite invite = read_invite();
    if (invite.token.empty())
      invite.token = hosting::own_secret(parent / "joined", invite.server, name_);
    const hosting::HostClient host(
        invite, mirror_.empty() ? std::nullopt : std::optional(http::ServerAddress::parse(mirror_)),
        name_);
    const std::unique_ptr<backend::Backend> backend = backend::make_backend(backend_);
    const auto [folder, lock] = claim_work_folder(parent, invite);
    const hosting::WorkLimits limits = limits_for(backend->info());
    catch_interrupts();
    log_line(fmt::format("Playing for {} on {} ({}), {} threads. Ctrl-C stops.",
                         invite.server.url(), backend->info().name, backend->info().device,
                         limits.threads));

    const ActiveStopwatch clock;
    double played_seconds = 0;
    const hosting::WorkTotals totals =
        hosting::Worker(host, *backend, limits, folder, hosting::this_build())
            .run([&](const hosting::WorkTotals& now) {
              played_seconds = clock.seconds();
              show(now, played_seconds);
              return !interrupted() && (!minutes_ || played_seconds < 60 * *minutes_);
            });
    end_progress();
    if (totals.resignations.games_checked > 0) log_line(totals.resignations.sentence());
    print(totals, played_seconds);
    if (totals.name.empty())
      throw Error("the host never answered; check the invite's address and your network");
  }

 private:
  hosting::Invite read_invite() const {
    std::error_code no_file;
    const bool is_file = std::filesystem::exists(invite_, no_file);
    if (!is_file && invite_.find("://") == std::string::npos) {
      // It may be part of a secret, so it is not quoted.
      throw UsageError("that is neither a file nor an invite, which starts with https://");
    }
    hosting::Invite invite = hosting::Invite::parse(is_file ? read_config_text(invite_) : invite_);
    if (invite.token.empty() == name_.empty()) {
      throw UsageError(
          name_.empty()
              ? "that is no whole invite; if it is the address of an open run, add --name NAME"
              : "an invite has its name already; leave out --name");
    }
    if (invite.server.has_tls || !requires_tls_ || http::is_loopback_name(invite.server.authority))
      return invite;
    throw UsageError(
        "this invite has no TLS, so others on the network could take it; ask for an https one, or "
        "add --no-tls");
  }

  hosting::WorkLimits limits_for(const backend::BackendInfo& backend) const {
    const int cores = usable_cores();
    const int all = threads_.value_or(backend.is_gpu ? std::max(1, cores - 1) : cores);
    const int threads =
        threads_ || backend.is_gpu ? all : static_cast<int>(std::ceil(all * share_));
    return {threads, all * share_ / threads, spool_megabytes_ * 1'000'000};
  }

  void show(const hosting::WorkTotals& totals, double seconds) {
    constexpr double kSecondsBetweenLines = 0.5;
    if (seconds < shown_at_ + kSecondsBetweenLines || totals.name.empty()) return;
    shown_at_ = seconds;
    show_progress(fmt::format(
        "{}{} games, {} confirmed | {} rating games | {} evals/s | {} has {} in the run",
        totals.why_offline.empty() ? "" : "offline | ", count_words(totals.played),
        count_words(totals.confirmed), count_words(totals.rating_games),
        format_count(static_cast<double>(totals.evaluations) / seconds), totals.name,
        count_words(totals.all_time)));
  }

  void print(const hosting::WorkTotals& totals, double seconds) const {
    if (json_) {
      const nlohmann::ordered_json report{{"seconds", std::round(100 * seconds) / 100},
                                          {"played", totals.played},
                                          {"rating_games", totals.rating_games},
                                          {"evaluations", totals.evaluations},
                                          {"confirmed", totals.confirmed},
                                          {"all_time", totals.all_time},
                                          {"waiting_bytes", totals.waiting_bytes}};
      return fmt::print("{}\n", report.dump());
    }
    if (totals.name.empty()) return;
    fmt::print(
        "Played {} games and {} rating games in {}. The run has {} games from {}. Thank you.\n",
        totals.played, totals.rating_games, format_duration(seconds), totals.all_time, totals.name);
    if (totals.waiting_bytes > 0)
      fmt::print(
          "Some games are not confirmed yet. They are kept, and sent when you next contribute.\n");
  }

  std::string invite_;
  std::string name_;
  std::optional<double> minutes_;
  double share_ = 1;
  std::optional<int> threads_;
  backend::BackendConfig backend_;
  std::string parent_;
  std::int64_t spool_megabytes_ = 500;
  std::string mirror_;
  bool requires_tls_ = true;
  bool json_ = false;
  double shown_at_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_contribute_command() { return std::make_unique<ContributeCommand>(); }

}  // namespace kiai::cli
