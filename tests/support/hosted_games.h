// Real games for the tests of a hosted run.
#pragma once

#include "backend/factory.h"
#include "hosting/protocol/job_settings.h"
#include "hosting/protocol/upload.h"
#include "net/formats/net_file.h"
#include "net/model/lowering.h"
#include "rating/games.h"
#include "selfplay/selfplay.h"

namespace kiai::test {

// A net on the CPU, named by the hash of its file.
struct HostedNet {
  explicit HostedNet(std::string bytes)
      : file(std::move(bytes)),
        model(backend::Model::load(*backend, net::decode_net(file), to_hex(sha256(file)))) {}

  // A tiny one, whose opinions depend on the position.
  static HostedNet random(std::uint64_t seed, float weight_error = 0) {
    Random random(seed);
    Random rounding(~seed);
    const net::Graph shape = net::random_net({1, 8}, seed);
    net::Graph graph(shape.shape(net::kPlanesTensor).channels, net::native::kIoShape.globals);
    for (net::Op op : shape.ops()) {
      if (auto* conv = std::get_if<net::Conv>(&op)) {
        for (float& weight : conv->weights)
          weight = (weight + 0.1F * random.normal()) * (1 + weight_error * rounding.normal());
      }
      graph.add(std::move(op));
    }
    for (const net::TensorId output : shape.outputs()) graph.add_output(output);
    return HostedNet(net::encode_net({graph}));
  }

  std::unique_ptr<backend::Backend> backend =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  std::string file;
  backend::Model model;
};

inline constexpr int kHostedSimulations = 8;

inline hosting::Plan hosted_plan(const selfplay::SelfPlayParams& params = {.size = {4, 4}}) {
  return {.terms = hosting::job_settings_for(params, kHostedSimulations, kHostedSimulations, 5),
          .simulations = kHostedSimulations,
          .rating_games = 4,
          .round_rows = 100,
          .window_rows = 1'000'000};
}

// As a worker plays them, with seeds from the job's number `first` on. They claim to be by
// `claimed`.
inline std::vector<data::GameRecord> play_job(const hosting::Job& job, const HostedNet& net,
                                              int count, int first = 0,
                                              const HostedNet* claimed = nullptr) {
  const selfplay::SelfPlayParams params = hosting::params_of(job.terms);
  std::atomic<std::uint64_t> next_seed = job.seed + first;
  selfplay::ResignThreshold threshold(params.resign);
  selfplay::SelfPlayGame game(params, {params.size, &threshold, nullptr, &next_seed}, 1);
  const selfplay::SelfPlayer player{net.model.net,
                                    sha256((claimed != nullptr ? claimed : &net)->file),
                                    job.terms.most_visits - 1};
  const std::unique_ptr<backend::Batch> batch = net.model.make_batch(params.size, 11);
  std::vector<data::GameRecord> games;
  while (std::ssize(games) < count) {
    batch->clear();
    game.advance(*batch, player, games);
    batch->submit(player.net);
    batch->wait();
  }
  games.resize(count);
  return games;
}

inline std::vector<data::GameRecord> play_rating_job(const hosting::Job& job,
                                                     const HostedNet& first,
                                                     const HostedNet& second) {
  const selfplay::SelfPlayParams params = hosting::params_of(job.terms);
  return rating::play_rating_games({params, job.terms.rating_visits}, {first.model, second.model},
                                   job.seed, static_cast<int>(job.games), [] { return true; });
}

// Moves a third of each target to the move that the search liked least. All else stays true.
inline void shift_targets(data::GameRecord& game) {
  std::span<data::GameRecord::PolicyEntry> rest = game.policies;
  for (const data::GameRecord::Turn& turn : game.turns) {
    const std::span<data::GameRecord::PolicyEntry> policy = rest.first(turn.policy_size);
    rest = rest.subspan(turn.policy_size);
    if (policy.empty()) continue;
    const auto least =
        std::ranges::min_element(policy, {}, &data::GameRecord::PolicyEntry::root_probability);
    for (auto entry = policy.begin(); entry != policy.end(); ++entry) {
      const double share =
          std::pow(entry->root_probability / 255.0, 2) * 2 / 3 + (entry == least ? 1.0 / 3 : 0);
      entry->root_probability = static_cast<std::uint8_t>(std::lround(255 * std::sqrt(share)));
    }
  }
}

}  // namespace kiai::test
