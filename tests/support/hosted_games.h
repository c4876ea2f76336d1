// Real games for the tests of a hosted run.
#pragma once

#include "backend/factory.h"
#include "cluster/terms.h"
#include "cluster/upload.h"
#include "net/lowering.h"
#include "net/net_file.h"
#include "play/rating_games.h"
#include "play/selfplay.h"

namespace kiai::test {

// A net on the CPU, named by the hash of its file.
struct HostedNet {
  explicit HostedNet(std::string bytes)
      : file(std::move(bytes)),
        model(Model::load(*backend, decode_net(file), to_hex(sha256(file)))) {}

  // A tiny one, whose opinions depend on the position.
  static HostedNet random(std::uint64_t seed, float weight_error = 0) {
    Random random(seed);
    Random rounding(~seed);
    const Graph shape = random_net({1, 8}, seed);
    Graph graph(shape.shape(kPlanesTensor).channels, native::kIoShape.globals);
    for (Op op : shape.ops()) {
      if (auto* conv = std::get_if<Conv>(&op)) {
        for (float& weight : conv->weights)
          weight = (weight + 0.1F * random.normal()) * (1 + weight_error * rounding.normal());
      }
      graph.add(std::move(op));
    }
    for (const TensorId output : shape.outputs()) graph.add_output(output);
    return HostedNet(encode_net({graph}));
  }

  std::unique_ptr<Backend> backend = make_backend({.kind = BackendKind::kCpu});
  std::string file;
  Model model;
};

inline constexpr int kHostedSimulations = 8;

inline Plan hosted_plan(const SelfPlayParams& params = {.size = {4, 4}}) {
  return {.terms = terms_for(params, kHostedSimulations, kHostedSimulations, 5),
          .simulations = kHostedSimulations,
          .rating_games = 4,
          .round_rows = 100,
          .window_rows = 1'000'000};
}

// As a worker plays them, with seeds from the job's number `first` on. They claim to be by
// `claimed`.
inline std::vector<GameRecord> play_job(const Job& job, const HostedNet& net, int count,
                                        int first = 0, const HostedNet* claimed = nullptr) {
  const SelfPlayParams params = params_of(job.terms);
  std::atomic<std::uint64_t> next_seed = job.seed + first;
  ResignThreshold threshold(params.resign);
  SelfPlayGame game(params, {params.size, &threshold, nullptr, &next_seed}, 1);
  const SelfPlayer player{net.model.net, sha256((claimed != nullptr ? claimed : &net)->file),
                          job.terms.most_visits - 1};
  const std::unique_ptr<Batch> batch = net.model.make_batch(params.size, 11);
  std::vector<GameRecord> games;
  while (std::ssize(games) < count) {
    batch->clear();
    game.advance(*batch, player, games);
    batch->submit(player.net);
    batch->wait();
  }
  games.resize(count);
  return games;
}

inline std::vector<GameRecord> play_rating_job(const Job& job, const HostedNet& first,
                                               const HostedNet& second) {
  const SelfPlayParams params = params_of(job.terms);
  return play_rating_games({params, job.terms.rating_visits}, {first.model, second.model}, job.seed,
                           static_cast<int>(job.games), [] { return true; });
}

// Moves a third of each target to the move that the search liked least. All else stays true.
inline void shift_targets(GameRecord& game) {
  std::span<GameRecord::PolicyEntry> rest = game.policies;
  for (const GameRecord::Turn& turn : game.turns) {
    const std::span<GameRecord::PolicyEntry> policy = rest.first(turn.policy_size);
    rest = rest.subspan(turn.policy_size);
    if (policy.empty()) continue;
    const auto least =
        std::ranges::min_element(policy, {}, &GameRecord::PolicyEntry::root_probability);
    for (auto entry = policy.begin(); entry != policy.end(); ++entry) {
      const double share =
          std::pow(entry->root_probability / 255.0, 2) * 2 / 3 + (entry == least ? 1.0 / 3 : 0);
      entry->root_probability = static_cast<std::uint8_t>(std::lround(255 * std::sqrt(share)));
    }
  }
}

}  // namespace kiai::test
