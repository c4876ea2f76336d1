#include <fmt/core.h>

#include "backend/factory.h"
#include "base/log.h"
#include "base/random.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/nets.h"
#include "go/sgf_writer.h"
#include "play/match_report.h"
#include "play/sgf_folder.h"

namespace kiai {
namespace {

constexpr std::string_view kGtpPrefix = "gtp:";
constexpr int kMaxVisits = 1'000'000;

void declare_sprt(Options& options, std::optional<Sprt>& sprt) {
  const auto parse = [&sprt](std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) return false;
    const auto elo0 = parse_number<double>(trim(text.substr(0, comma)));
    const auto elo1 = parse_number<double>(trim(text.substr(comma + 1)));
    if (!elo0 || !elo1 || *elo0 >= *elo1 || *elo0 < -2000 || *elo1 > 2000) return false;
    sprt = Sprt{*elo0, *elo1};
    return true;
  };
  options.add({"sprt", Option::Kind::kText, "ELO0,ELO1, rising, from -2000 to 2000",
               "Stop once it is clear which of the two is A's lead, with 5% errors", parse,
               [&sprt] { return sprt ? fmt::format("{},{}", sprt->elo0, sprt->elo1) : ""; }});
}

class MatchCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("A", report_.first_name,
                         "A net, or gtp:COMMAND. Results are from its view");
    options.add_argument("B", report_.second_name, "Its opponent, in the same form");
    options.add("games", config_.games, {1, 10'000'000}, "Games to play; colours alternate");
    declare_board_size(options, config_.size);
    options.add("visits", visits_, {1, kMaxVisits}, "A net's visits a move");
    options.add("visits-b", second_visits_, {0, kMaxVisits}, "B's visits; 0 for the same as A's");
    declare_sprt(options, report_.sprt);
    options.add_text("sgf", sgf_path_, "DIR", "Save each game here, beside what is there");
    options.add_flag("json", json_, "Print the result as JSON");
    options.add("threads", threads_, {0, 1024}, "Threads that play games; 0 for one a core");
    options.add("seed", seed_, {0, INT64_MAX}, "Seed of the nets' choices; 0 for a random one");
    options.add("timeout", timeout_seconds_, {0.1, 86'400},
                "Seconds that a GTP engine may take over one reply");
    declare_rules(options, config_.rules);
    search_.declare(options);
    backend_config_.declare(options);
  }

  void run(const Invocation& /*invocation*/) override {
    const Player first = make_player(report_.first_name, visits_);
    const Player second =
        make_player(report_.second_name, second_visits_ > 0 ? second_visits_ : visits_);
    if (!sgf_path_.empty()) sgf_folder_.emplace(sgf_path_);
    config_.threads = threads_ > 0 ? threads_ : usable_cores();
    // Short enough to type, and to survive a JSON reader that has only doubles.
    config_.seed = report_.seed = seed_ > 0 ? seed_ : 1 + fresh_seed() % 1'000'000'000;
    config_.should_stop = interrupted;

    catch_interrupts();
    play_match(first, second, config_, [&](const MatchGame& game, const Tally& /*tally*/) {
      record(game);
      return !report_.is_decided();
    });
    end_progress();
    if (interrupted()) log_line("interrupted; the result counts the games that had finished");
    fmt::print("{}\n", json_ ? report_.to_json() : report_.to_text());
  }

 private:
  Player make_player(const std::string& name, int visits) {
    if (name.starts_with(kGtpPrefix)) {
      return GtpPlayer{name.substr(kGtpPrefix.size()), timeout_seconds_};
    }
    const Net net = load_named_net(name);
    if (!backend_) backend_ = make_backend(backend_config_);
    return NetPlayer{backend_.get(), backend_->load(net.graph), search_, visits};
  }

  void record(const MatchGame& game) {
    report_.add(game);
    if (sgf_folder_) {
      SgfInfo info{report_.first_name, report_.second_name, game.result};
      if (!game.first_is_black()) std::swap(info.black, info.white);
      sgf_folder_->add(write_sgf(game.game, info));
    }
    show_progress(
        fmt::format("{} of {} games: {}", report_.total.games(), config_.games, report_.to_line()));
  }

  MatchConfig config_;
  SearchParams search_;
  BackendConfig backend_config_;
  int visits_ = NetPlayer().visits;
  int second_visits_ = 0;
  int threads_ = 0;
  std::int64_t seed_ = 0;
  double timeout_seconds_ = GtpPlayer().timeout_seconds;
  std::string sgf_path_;
  bool json_ = false;

  std::unique_ptr<Backend> backend_;
  std::optional<SgfFolder> sgf_folder_;
  MatchReport report_;
};

}  // namespace

std::unique_ptr<Command> make_match_command() { return std::make_unique<MatchCommand>(); }

}  // namespace kiai
