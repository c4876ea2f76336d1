#include <thread>

#include "backend/measure/calibration.h"
#include "base/active_stopwatch.h"
#include "base/io/scratch_directory.h"
#include "base/os/system.h"
#include "cli/bench/bench.h"
#include "selfplay/recorder.h"
#include "selfplay/selfplay.h"

namespace kiai::cli {
namespace {

constexpr std::int64_t kChunkRows = 60'000;

class BenchSelfPlayCommand final : public BenchCommand {
 public:
  BenchSelfPlayCommand() : BenchCommand(60) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("simulations", simulations_, {1, 10'000}, "Simulations a move");
    options.add_or_auto("batch", batch_, 16'384, "Most positions in a batch");
    options.add_or_auto("games-per-batch", games_per_batch_, 16'384, "Games that share a batch");
    options.begin_group("Self-play");
    params_.declare(options);
    options.regroup<mcts::SearchParams>("Search");
  }

 private:
  // The clock runs from before the threads start until the last game is synced to disk.
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<backend::Backend> backend = open_backend(1);
    const net::Net net = open_net();
    params_.size = size();
    params_.suit(net.codec->traits());
    const selfplay::SelfPlayer player{
        backend::load_for_boards(*backend, net, "", params_.sizes()).net,
        sha256(net::encode_net(net)), simulations_, net.codec};
    selfplay::SelfPlayLayout layout = selfplay::SelfPlayLayout::suited_to(
        backend->info(), params_.largest_played_size(), simulations_, threads());
    if (batch_ > 0) layout.batch = batch_;
    if (games_per_batch_ > 0) layout.games_per_batch = games_per_batch_;

    catch_interrupts();
    const ScratchDirectory scratch;
    data::RunDirectory directory(scratch.path());
    Channel<data::GameRecord> games(layout.games_in_flight());
    std::int64_t moves = 0;
    const ActiveStopwatch clock;
    selfplay::Recorder recorder(directory, games, kChunkRows, "", [&](const data::Chunk& chunk) {
      for (const data::GameRecord& game : chunk.games) moves += std::ssize(game.turns);
    });
    selfplay::SelfPlay selfplay(*backend, params_, layout, player, 1, games);
    while (clock.seconds() < seconds() && !interrupted()) {
      std::this_thread::sleep_for(Seconds(0.01));
      selfplay.check();
      recorder.check();
    }
    selfplay.stop();
    recorder.join();
    const double elapsed = clock.seconds();

    std::int64_t bytes = 0;
    for (const data::ChunkEntry& chunk : directory.chunks()) bytes += chunk.bytes;
    report("simulations", simulations_);
    report("games_in_flight", layout.games_in_flight() * std::ssize(params_.sizes()));
    report("seconds", elapsed);
    report("games", directory.totals().games);
    report("moves", moves);
    report("rows", directory.totals().rows);
    report("bytes_written", bytes);
    report("resident_bytes", resident_bytes());
    report("evaluations", selfplay.evaluations());
    report("evals_per_second", static_cast<double>(selfplay.evaluations()) / elapsed);
  }

  selfplay::SelfPlayParams params_;
  int simulations_ = 32;
  int batch_ = 0;
  int games_per_batch_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_bench_selfplay_command() {
  return std::make_unique<BenchSelfPlayCommand>();
}

}  // namespace kiai::cli
