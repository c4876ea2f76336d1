#include <fmt/ranges.h>

#include "backend/factory.h"
#include "base/error.h"
#include "base/io/sha256.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "go/records/sgf/writer.h"
#include "go/rules/katago_rules.h"
#include "match/file_digests.h"
#include "match/report.h"
#include "match/results_file.h"
#include "match/sgf_folder.h"
#include "net/model/named_nets.h"
#include "net/store/default_net.h"
#include "play/even_openings.h"

namespace kiai::cli {
namespace {

constexpr std::string_view kGtpPrefix = "gtp:";
constexpr int kMaxVisits = 1'000'000;

void declare_sprt(Options& options, std::optional<match::Sprt>& sprt) {
  const auto parse = [&sprt](std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) return false;
    const auto elo0 = parse_number<double>(trim(text.substr(0, comma)));
    const auto elo1 = parse_number<double>(trim(text.substr(comma + 1)));
    if (!elo0 || !elo1 || *elo0 >= *elo1 || *elo0 < -2000 || *elo1 > 2000) return false;
    sprt = match::Sprt{*elo0, *elo1};
    return true;
  };
  options.add(
      {"sprt", Option::Kind::kText, "ELO0,ELO1, rising, from -2000 to 2000",
       "Stop once a sequential test tells which of these is A's lead in Elo, with 5% errors", parse,
       [&sprt] { return sprt ? fmt::format("{},{}", sprt->elo0, sprt->elo1) : ""; }});
}

void declare_time_control(Options& options, search::TimeControl& control) {
  const auto parse = [&control](std::string_view text) {
    control = search::parse_time_control(text);
    return true;
  };
  options.add(
      {"time", Option::Kind::kText,
       "none, 'absolute MAIN', 'byoyomi MAIN PERIOD PERIODS', 'canadian MAIN PERIOD STONES', "
       "'fischer MAIN INCREMENT' or 'fischer-capped MAIN INCREMENT CLOCK_CAP MOVE_CAP'",
       "The clock of two GTP engines, in seconds", parse,
       [&control] { return search::format_time_control(control); }});
}

void declare_style(Options& options, match::NetPlayer& player) {
  player.search.declare(options);
  player.temperature.declare(options);
}

// `changes` is words of the form NAME=VALUE.
match::NetPlayer restyled(match::NetPlayer player, std::string_view changes) {
  Options options;
  declare_style(options, player);
  for (const std::string_view change : split_words(changes)) {
    const auto [name, value] = split_assignment(change);
    options.set(name, value);
  }
  return player;
}

bool is_engine_name(const std::string& name) { return name.starts_with(kGtpPrefix); }

class MatchCommand : public Command {
 public:
  void declare(Options& options) override {
    options.begin_group("The match");
    options.add("games", config_.games, {1, 10'000'000}, "Games to play; colours alternate");
    declare_sprt(options, report_.sprt);
    declare_terms(options);
    options.add("timeout", timeout_seconds_, {0.1, 86'400},
                "Seconds that a GTP engine may take over one reply");
    options.begin_group("Results");
    options.add_text("results", results_path_, "FILE",
                     "Keep each result here, and go on from those that it holds");
    options.add_text("sgf", sgf_path_, "DIR", "Save each game in this folder");
    options.add_flag("json", json_, "Print the result as JSON");
    options.begin_group("How nets search and choose moves");
    declare_style(options, style_);
    options.begin_group("Device");
    options.add_or_auto("threads", threads_, 1024, "Threads that play games; auto is one a core");
    backend_config_.declare(options);
    backend_config_.declare_precision(options);
  }

  void run(const Invocation& /*invocation*/) override {
    net::hide_default_net_from_children();
    go::require_consistent(config_.rules);
    load_nets();
    if (!second_changes_.empty() && is_engine_name(report_.second_name)) {
      throw UsageError("set-b changes only a net; give an engine its settings in its command");
    }
    const match::Player first = make_player(report_.first_name, style_, visits_);
    const match::Player second = make_player(report_.second_name, restyled(style_, second_changes_),
                                             second_visits_.value_or(visits_));
    if (!results_path_.empty()) results_.emplace(results_path_);
    choose_seed();
    choose_openings();
    if (results_) resume();
    if (!sgf_path_.empty()) sgf_folder_.emplace(sgf_path_);
    config_.threads = threads_.value_or(usable_cores());
    config_.should_stop = interrupted;

    catch_interrupts();
    if (!report_.is_decided()) {
      match::play_match(first, second, config_,
                        [&](const match::MatchGame& game, const match::GameTally& /*tally*/) {
                          record(game);
                          return !report_.is_decided();
                        });
    }
    end_progress();
    if (interrupted()) log_line("interrupted; the result counts the games that had finished");
    fmt::print("{}\n", json_ ? report_.to_json() : terminal_text(report_.to_text()));
  }

 private:
  // What must stay the same for games to belong to one match.
  void declare_terms(Options& options) {
    options.add_argument("A", report_.first_name,
                         "A net, or gtp:COMMAND. Results are from its point of view");
    options.add_argument("B", report_.second_name, "Its opponent, in the same form");
    options.begin_group("Board and rules");
    go::declare_board_size(options, config_.size);
    go::declare_ruleset(options, config_.rules);
    options.begin_group("The match");
    options.add("visits", visits_, {1, kMaxVisits}, "A net's visits a move");
    options.add_or_auto("visits-b", second_visits_, kMaxVisits,
                        "B's visits; auto is the same as A's");
    options.add_text("set-b", second_changes_, "'NAME=VALUE ...'",
                     "Options of the search and of move temperature in which B differs from A");
    options.add_text(
        "openings", openings_, "a net or a folder of SGF files",
        "Start each pair of games from an opening that the net finds even, or from a file");
    options.add_or_auto(
        "opening-moves", opening_moves_, go::kMaxArea,
        "Moves in an opening; auto is half the board's side, or all of a short file");
    options.add("opening-margin", opening_margin_, {0.01F, 0.5F},
                "How far from one half the net's win rate may be after an opening");
    declare_time_control(options, config_.time_control);
    options.add("lag", config_.max_lag, {0, 3600},
                "Simulated lag: the clock loses up to this many more seconds on each move");
    options.add_or_auto("seed", seed_, INT64_MAX,
                        "Seed of the openings and the nets' choices; auto draws one");
  }

  // A training run may replace the net behind a name such as latest.safetensors at any moment, and
  // the results must name the one that plays.
  net::Net load_net(const std::string& name) {
    if (results_path_.empty()) return net::load_named_net(name);
    for (;;) {
      match::FileDigests digest = match::digest_of_named_net(name);
      net::Net net = net::load_named_net(name);
      if (digest != match::digest_of_named_net(name)) continue;
      files_.merge(digest);
      return net;
    }
  }

  void load_nets() {
    std::map<std::string, net::Net> nets;
    std::vector<const net::Graph*> graphs;
    const std::string opener = std::filesystem::is_directory(openings_) ? "" : openings_;
    for (const std::string& name : {report_.first_name, report_.second_name, opener}) {
      if (name.empty() || is_engine_name(name) || nets.contains(name)) continue;
      graphs.push_back(&nets.emplace(name, load_net(name)).first->second.graph);
    }
    if (!nets.empty()) backend_ = backend::make_backend(backend_config_, graphs);
    for (const auto& [name, net] : nets) {
      (models_[name] = backend::Model::load(*backend_, net)).require_size(config_.size);
    }
  }

  match::Player make_player(const std::string& name, const match::NetPlayer& style,
                            int visits) const {
    if (is_engine_name(name))
      return match::GtpPlayer{name.substr(kGtpPrefix.size()), timeout_seconds_};
    if (config_.time_control.kind != search::TimeControl::Kind::kNone) {
      throw UsageError(fmt::format(
          "a net plays by visits; for a clock, give it as 'gtp:kiai gtp --net {}'", name));
    }
    style.search.check();
    return match::NetPlayer{models_.at(name), style.search, visits, style.temperature};
  }

  void choose_seed() {
    if (seed_ == 0 && results_ && results_->terms().contains("seed")) {
      seed_ = parse_number<std::int64_t>(results_->terms().at("seed")).value_or(0);
    }
    // Short enough to type, and to survive a JSON reader that has only doubles.
    if (seed_ == 0) seed_ = 1 + fresh_seed() % 1'000'000'000;
    config_.seed = report_.seed = seed_;
  }

  void choose_openings() {
    if (openings_.empty()) return;
    if (models_.contains(openings_)) {
      const int moves = opening_moves_ > 0 ? opening_moves_ : play::usual_opening(config_.size);
      sampled_.emplace(models_.at(openings_), config_.size, config_.rules, moves, opening_margin_,
                       config_.seed);
      config_.opening = [this](int pair) { return sampled_->at(pair); };
      return;
    }
    const std::vector<play::Opening> openings =
        play::read_openings(openings_, config_.size, config_.rules, opening_moves_, config_.seed);
    terms_["the openings' SHA-256"] = to_hex(sha256(fmt::format("{}", openings)));
    config_.opening = [openings](int pair) { return openings[pair % openings.size()]; };
  }

  void resume() {
    Options terms;
    declare_terms(terms);
    if (!is_engine_name(report_.first_name) || !is_engine_name(report_.second_name)) {
      declare_style(terms, style_);
    }
    for (const Option& term : terms.all()) terms_[term.name] = term.show();
    for (const std::string& name : {report_.first_name, report_.second_name}) {
      if (is_engine_name(name))
        files_.merge(match::digests_of_command(name.substr(kGtpPrefix.size())));
    }
    config_.played = results_->resume(terms_, config_, files_);
    std::erase_if(config_.played,
                  [&](const match::MatchGame& game) { return game.number >= config_.games; });
    for (const match::MatchGame& game : config_.played) report_.add(game);
    if (config_.played.empty()) return;
    log_line(fmt::format("{} holds {} of {} games", results_path_, config_.played.size(),
                         config_.games));
  }

  void record(const match::MatchGame& game) {
    if (results_) results_->add(game);
    report_.add(game);
    if (sgf_folder_) {
      go::SgfInfo info{report_.first_name, report_.second_name, game.result};
      if (!game.first_is_black()) std::swap(info.black, info.white);
      sgf_folder_->add(go::write_sgf(game.game, info));
    }
    show_progress(
        fmt::format("{} of {} games: {}", report_.total.games(), config_.games, report_.to_line()));
  }

  match::MatchConfig config_;
  match::NetPlayer style_;  // How nets search and choose; it has no net itself.
  std::string second_changes_;
  backend::BackendConfig backend_config_;
  int visits_ = match::NetPlayer().visits;
  std::optional<int> second_visits_;
  std::string openings_;
  int opening_moves_ = 0;
  float opening_margin_ = 0.1F;
  std::optional<int> threads_;
  std::int64_t seed_ = 0;
  double timeout_seconds_ = match::GtpPlayer().timeout_seconds;
  std::string results_path_;
  std::string sgf_path_;
  bool json_ = false;

  std::unique_ptr<backend::Backend> backend_;
  std::map<std::string, backend::Model> models_;  // By name.
  std::optional<play::SampledOpenings> sampled_;
  Settings terms_;
  match::FileDigests files_;
  std::optional<match::MatchFile> results_;
  std::optional<match::SgfFolder> sgf_folder_;
  match::MatchReport report_;
};

}  // namespace

std::unique_ptr<Command> make_match_command() { return std::make_unique<MatchCommand>(); }

}  // namespace kiai::cli
