#include <fmt/format.h>

#include "backend/factory.h"
#include "backend/model.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "data/games/chunk_folder.h"
#include "net/model/named_nets.h"
#include "selfplay/selfplay.h"

namespace kiai::cli {
namespace {

class DataPlayCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("NET", net_name_, "A net of kiai, Leela Zero, SAI or KataGo, or builtin");
    options.add_argument("DIR", folder_, "The folder to add the games to");
    options.add("games", games_, {1, 1'000'000'000}, "Games to play");
    declare_play(options);
    options.regroup<mcts::SearchParams>("Search");
    options.begin_group("Device");
    options.add_or_auto("threads", threads_, 1024, "Threads that play games; auto is one a core");
    backend_config_.declare(options);
    backend_config_.declare_precision(options);
  }

  void run(const Invocation& invocation) override {
    const net::Net net = net::load_named_net(net_name_);
    choose_defaults(net.codec->traits(), invocation.given);
    const std::unique_ptr<backend::Backend> backend =
        backend::make_backend(backend_config_, {&net.graph});
    const backend::Model model = backend::Model::load(*backend, net);
    model.require_size(params_.size);

    Options settings;
    declare_play(settings);
    data::ChunkWriter writer(folder_, settings.to_public_toml());
    catch_interrupts();
    play(*backend, {model.net, net::digest_of_net(net_name_, net), simulations_, net.codec},
         writer);
    writer.flush();
    end_progress();
    fmt::print("Wrote {} games with {} rows to {}.\n", writer.games(), writer.rows(),
               terminal_text(folder_));
  }

 private:
  // What the chunks record.
  void declare_play(Options& options) {
    go::declare_board_size(options, params_.size);
    options.add_or_none("simulations", simulations_, 10'000,
                        "Simulations a move; none records the net's own policy and value");
    options.add_or_auto("seed", seed_, INT64_MAX, "Seed of the games; auto draws one");
    options.begin_group("Self-play");
    params_.declare(options);
  }

  void choose_defaults(const net::NetTraits& traits, const GivenOptions& given) {
    if (traits.only_size && !given.contains("size")) params_.size = *traits.only_size;
    if (traits.only_komi && !given.contains("komi")) params_.rules.komi = *traits.only_komi;
    if (traits.only_komi && !given.contains("komi-spread")) params_.start.komi.spread = 0;
    if (simulations_ == 0 && !given.contains("gumbel-temperature")) {
      params_.search.gumbel_temperature = 1;
    }
    params_.suit(traits);
    params_.check();
    if (seed_ == 0) seed_ = static_cast<std::int64_t>(fresh_seed() >> 1);
    if (threads_ == 0) threads_ = usable_cores();
  }

  void play(backend::Backend& backend, const selfplay::SelfPlayer& player,
            data::ChunkWriter& writer) const {
    const selfplay::SelfPlayLayout layout =
        selfplay::SelfPlayLayout::suited_to(backend.info(), params_.size, simulations_, threads_);
    Channel<data::GameRecord> finished(layout.games_in_flight());
    const selfplay::SelfPlay selfplay(backend, params_, layout, player, seed_, finished);
    while (writer.games() < games_ && !interrupted()) {
      selfplay.check();
      if (std::optional<data::GameRecord> game = finished.pop_within(Seconds(0.05))) {
        writer.add(std::move(*game));
        show_progress(fmt::format("{} of {} games", writer.games(), games_));
      }
    }
  }

  std::string net_name_;
  std::string folder_;
  int games_ = 1000;
  int simulations_ = 32;
  std::int64_t seed_ = 0;
  int threads_ = 0;
  selfplay::SelfPlayParams params_;
  backend::BackendConfig backend_config_;
};

}  // namespace

std::unique_ptr<Command> make_data_play_command() { return std::make_unique<DataPlayCommand>(); }

}  // namespace kiai::cli
