#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "backend/factory.h"
#include "base/error.h"
#include "base/io/open_folder.h"
#include "base/io/sha256.h"
#include "base/log.h"
#include "base/os/subprocess.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "experiment/report.h"
#include "experiment/training.h"
#include "match/round_robin.h"
#include "net/model/named_nets.h"
#include "net/store/default_net.h"

namespace kiai::cli {
namespace {

// A member of the pool, before a back end has its net.
struct Participant {
  std::string name;
  std::string identity;
  std::variant<net::Net, match::GtpPlayer> source;
  bool is_anchor = false;
  match::FileDigests files;
};

Participant anchor_participant(const std::string& name, go::BoardSize size) {
  constexpr std::string_view kEngine = "gtp:";
  if (name.starts_with(kEngine)) {
    const match::GtpPlayer engine{name.substr(kEngine.size())};
    const Subprocess trial_start(engine.command);
    return {name, name, engine, true, match::digests_of_command(engine.command)};
  }
  net::Net net = net::load_named_net(name);
  backend::Model{.codec = net.codec}.require_size(size);
  const std::string identity = fmt::format("{} {}", name, to_hex(sha256(net::encode_net(net))));
  return {name, identity, std::move(net), true};
}

Participant trial_participant(const experiment::Trial& trial) {
  const std::string bytes = read_file(trial.net_path(), net::kMaxNetBytes);
  const std::string& recorded = trial.result()->net_sha256;
  if (to_hex(sha256(bytes)) != recorded) {
    throw Error(
        fmt::format("{} is not the net that was trained; restore it", trial.net_path().string()));
  }
  return {trial.title(), fmt::format("{} {}", trial.title(), recorded), net::decode_net(bytes)};
}

class ExperimentCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("FILE", file_, "The base settings, variants and seeds, as TOML");
    options.add_text("out", out_, "DIR",
                     "Where the runs and results go; by default NAME-results beside NAME.toml");
    options.add_or_auto(
        "jobs", jobs_, 64,
        "Runs that train at once; auto is as many as when the experiment began, or else one");
    options.add_flag("json", json_, "Print the results as JSON");
  }

  void run(const Invocation& /*invocation*/) override {
    net::hide_default_net_from_children();
    plan_ = experiment::ExperimentPlan::read(file_);
    directory_ = out_.empty() ? Path(file_).replace_extension() += "-results" : Path(out_);
    // Before the training, so that a wrong name does not cost hours.
    for (const std::string& name : plan_.anchors) {
      participants_.push_back(anchor_participant(name, plan_.rating.size));
    }
    const OpenFolder folder(directory_);
    const Descriptor lock = lock_directory();
    std::vector<experiment::Trial> trials = experiment::open_trials(directory_, plan_);
    const experiment::TrialTrainer trainer{
        executable_path(), experiment::choose_jobs(plan_, trials, jobs_),
        plan_.is_timed() ? directory_ / "ballast.unfinished" : Path()};
    catch_interrupts();
    trainer.train(trials, folder);
    stop_if_interrupted();
    enter(trials);
    const std::vector<match::Pairing> pairings = play_pool();
    stop_if_interrupted();
    publish(experiment::ExperimentResults::of(plan_, trials, pairings), folder);
    if (const auto failed =
            std::ranges::count_if(trials, std::not_fn(&experiment::Trial::result))) {
      throw Error(fmt::format("{} of {} runs failed; the same command tries them again", failed,
                              trials.size()));
    }
  }

 private:
  // The lock file also marks the directory as an experiment's, whose results may be replaced.
  Descriptor lock_directory() const {
    const Path path = directory_ / "experiment.lock";
    if (!std::filesystem::exists(path) && !std::filesystem::exists(directory_ / "variants") &&
        !std::filesystem::is_empty(directory_)) {
      throw UsageError(fmt::format("{} holds other files; give --out a new or empty directory",
                                   directory_.string()));
    }
    std::optional<Descriptor> lock = try_lock_file(path);
    if (lock) return std::move(*lock);
    throw Error(fmt::format("another experiment is using {}; stop it, or choose another --out",
                            directory_.string()));
  }

  static void stop_if_interrupted() {
    if (interrupted()) throw Error("interrupted; the same command goes on from here");
  }

  void enter(std::span<const experiment::Trial> trials) {
    bool has_baseline = false;
    for (const experiment::Trial& trial : trials) {
      if (!trial.result()) continue;
      participants_.push_back(trial_participant(trial));
      has_baseline |= trial.variant() == 0;
    }
    if (has_baseline) return;
    throw Error(fmt::format("no run of the baseline, '{}', finished; see why above",
                            plan_.variants.front().name));
  }

  std::vector<match::Pairing> play_pool() {
    std::vector<const net::Graph*> graphs;
    for (const Participant& participant : participants_) {
      if (const net::Net* net = std::get_if<net::Net>(&participant.source))
        graphs.push_back(&net->graph);
    }
    const std::unique_ptr<backend::Backend> backend =
        backend::make_backend(plan_.base.recipe().backend, graphs);
    std::vector<match::PoolMember> members;
    members.reserve(participants_.size());
    for (const Participant& participant : participants_) {
      members.push_back({player_of(participant, *backend), participant.identity,
                         participant.is_anchor, participant.files});
    }
    const match::MatchConfig match{.size = plan_.rating.size,
                                   .rules = plan_.rating.rules,
                                   .threads = usable_cores(),
                                   .should_stop = interrupted};
    return match::RoundRobin{directory_ / "matches", match, plan_.rating.identity(),
                             plan_.rating_games}
        .play(members);
  }

  match::Player player_of(const Participant& participant, backend::Backend& backend) const {
    if (const auto* engine = std::get_if<match::GtpPlayer>(&participant.source)) return *engine;
    return match::NetPlayer{
        backend::Model::load(backend, std::get<net::Net>(participant.source), participant.name),
        plan_.rating.search, plan_.rating.visits};
  }

  void publish(const experiment::ExperimentResults& results, const OpenFolder& folder) const {
    const std::string table = experiment::experiment_table(results);
    const std::string json = experiment::experiment_json(results);
    folder.write("results.md", table);
    folder.write("results.json", json);
    folder.write("results.svg", experiment::experiment_chart(results));
    folder.require_unmoved();
    log_line(fmt::format("Saved results.md, .svg and .json in {}", directory_.string()));
    fmt::print("{}", json_ ? json : terminal_text(table));
  }

  std::string file_;
  std::string out_;
  std::optional<int> jobs_;
  bool json_ = false;

  experiment::ExperimentPlan plan_;
  Path directory_;
  std::vector<Participant> participants_;  // The anchors, then the trials that have a result.
};

}  // namespace

std::unique_ptr<Command> make_experiment_command() { return std::make_unique<ExperimentCommand>(); }

}  // namespace kiai::cli
