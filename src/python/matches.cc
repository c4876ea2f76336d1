// Matches. They run on other threads, while the caller's hands each finished game to Python.
#include "base/options/options.h"
#include "base/os/system.h"
#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "go/rules/katago_rules.h"
#include "match/match.h"
#include "play/even_openings.h"
#include "python/bindings.h"
#include "python/nets.h"

namespace kiai::python {
namespace {

// The text is a GTP engine's command, or a folder of openings.
using NetOrText = std::variant<std::string, AnyNet>;

void declare_net_player(Options& options, match::NetPlayer& player) {
  options.add("visits", player.visits, {1, 1'000'000}, "A net's visits a move");
  player.search.declare(options);
  player.temperature.declare(options);
}

struct MatchSetup {
  MatchSetup(const Settings& settings, const Settings& second_changes) {
    Options options;
    options.add("games", config.games, {1, 10'000'000}, "Games to play");
    go::declare_board_size(options, config.size);
    go::declare_ruleset(options, config.rules);
    options.add("timeout", timeout_seconds, {0.1, 86'400}, "Seconds for one GTP reply");
    options.add_or_auto("opening-moves", opening_moves, go::kMaxArea, "Moves in an opening");
    options.add("opening-margin", opening_margin, {0.01F, 0.5F}, "How uneven an opening may be");
    options.add_or_auto("threads", threads, 1024, "Threads that play games");
    device.declare(options);
    device.declare_precision(options);
    declare_net_player(options, styles[0]);
    options.set(settings);
    go::require_consistent(config.rules);

    styles[1] = styles[0];
    Options second;
    declare_net_player(second, styles[1]);
    second.set(second_changes);
    for (const match::NetPlayer& style : styles) style.search.check();
  }

  match::MatchConfig config;
  std::array<match::NetPlayer, 2> styles;  // Without their nets.
  backend::BackendConfig device;
  double timeout_seconds = match::GtpPlayer().timeout_seconds;
  int opening_moves = 0;
  float opening_margin = 0.1F;
  int threads = 0;
};

// `model` is loaded if `source` is a net.
void choose_openings(MatchSetup& setup, const NetOrText& source, const backend::Model& model) {
  match::MatchConfig& config = setup.config;
  if (model.net) {
    const auto sampled = std::make_shared<play::SampledOpenings>(
        model, config.size, config.rules,
        setup.opening_moves > 0 ? setup.opening_moves : play::usual_opening(config.size),
        setup.opening_margin, config.seed);
    config.opening = [sampled](int pair) { return sampled->at(pair); };
  } else if (const auto& folder = std::get<std::string>(source); !folder.empty()) {
    config.opening = [openings = play::read_openings(folder, config.size, config.rules,
                                                     setup.opening_moves, config.seed)](int pair) {
      return openings[pair % openings.size()];
    };
  }
}

void play_and_report(const match::Player& first, const match::Player& second,
                     match::MatchConfig config, const py::function& on_game) {
  // Nothing stands for the end.
  Channel<std::optional<match::MatchGame>> finished(config.games + 1);
  ThreadGroup runner;
  runner.start([&](const std::stop_token& stop) {
    config.should_stop = [stop] { return stop.stop_requested(); };
    match::play_match(first, second, config,
                      [&](const match::MatchGame& game, const match::GameTally& /*tally*/) {
                        return finished.push(game);
                      });
    finished.push(std::nullopt);
  });
  for (;;) {
    check_signals();
    const auto next = finished.pop_within(kSignalPeriod);
    if (!next) {
      runner.check();
      continue;
    }
    if (!*next) return;
    const match::MatchGame& game = **next;
    const py::gil_scoped_acquire lock;
    on_game(game.number, go::Game(game.game), game.result, game.first_player_outcome);
  }
}

// `parts` are the two players, and then the openings.
void play_python_match(const std::array<NetOrText, 3>& parts, const Settings& settings,
                       const Settings& second_changes, std::uint64_t seed,
                       const py::function& on_game) {
  const py::gil_scoped_release unlocked;
  std::vector<AnyNet> nets;
  for (const NetOrText& part : parts) {
    if (const auto* net = std::get_if<AnyNet>(&part)) nets.push_back(*net);
  }
  std::unique_ptr<backend::Backend> device;  // It outlives the openings' model, in the setup.
  MatchSetup setup(settings, second_changes);
  setup.config.seed = seed;
  device = open_device(setup.device, nets);

  std::array<backend::Model, 3> models;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto* net = std::get_if<AnyNet>(&parts[i]);
    if (net == nullptr) continue;
    models[i] = net->load(device.get());
    models[i].require_size(setup.config.size);
  }
  choose_openings(setup, parts[2], models[2]);
  const auto player = [&](int side) -> match::Player {
    if (!models[side].net) {
      return match::GtpPlayer{std::get<std::string>(parts[side]), setup.timeout_seconds};
    }
    setup.styles[side].model = models[side];
    return setup.styles[side];
  };

  // A function runs one batch at a time, so more threads would only make its batches smaller.
  const bool shares_batches = models[0].net && models[1].net &&
                              std::ranges::any_of(nets, [](const AnyNet& net) { return !net.ops; });
  const int usual_threads = shares_batches ? 1 : usable_cores();
  setup.config.threads = setup.threads > 0 ? setup.threads : usual_threads;
  play_and_report(player(0), player(1), setup.config, on_game);
}

}  // namespace

void bind_matches(py::module_& module) {
  module.def("play_match", play_python_match);
  module.def("estimate_elo", [](int wins, int losses, int draws) {
    const match::EloEstimate estimate = match::estimate_elo({wins, losses, draws});
    return py::make_tuple(estimate.elo, estimate.low, estimate.high);
  });
}

}  // namespace kiai::python
