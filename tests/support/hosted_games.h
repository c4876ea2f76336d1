// Real games for the tests of a hosted run.
#pragma once

#include "backend/factory.h"
#include "hosting/protocol/job_settings.h"
#include "hosting/protocol/upload.h"
#include "hosting/validator/audit.h"
#include "net/formats/net_file.h"
#include "net/model/lowering.h"
#include "play/repeatable_search.h"
#include "rating/games.h"
#include "selfplay/selfplay.h"

namespace kiai::test {

// A net on the CPU, named by the hash of its file.
struct HostedNet {
  explicit HostedNet(std::string bytes)
      : file(std::move(bytes)),
        model(backend::Model::load(*backend, net::decode_net(file), to_hex(sha256(file)))) {}

  // One of those in nets/, such as "9x9".
  static HostedNet trained(const std::string& name) {
    return HostedNet(
        read_file(KIAI_SOURCE_DIR "/nets/" + name + ".safetensors", net::kMaxNetBytes));
  }

  // A tiny one, whose opinions depend on the position.
  static HostedNet random(std::uint64_t seed, float weight_error = 0, bool is_extended = false) {
    Random random(seed);
    Random rounding(~seed);
    const net::NetShape kind{.blocks = 1, .channels = 8, .is_extended = is_extended};
    const std::shared_ptr<const net::Codec> codec = net::codec_of(kind, net::kFullBoard);
    const net::Graph shape = net::random_net(kind, seed);
    net::Graph graph(codec->traits().planes, codec->traits().globals);
    for (net::Op op : shape.ops()) {
      if (auto* conv = std::get_if<net::Conv>(&op)) {
        for (float& weight : conv->weights)
          weight = (weight + 0.1F * random.normal()) * (1 + weight_error * rounding.normal());
      }
      graph.add(std::move(op));
    }
    for (const net::TensorId output : shape.outputs()) graph.add_output(output);
    return HostedNet(net::encode_net({graph, {}, codec}));
  }

  static HostedNet extended(std::uint64_t seed) { return random(seed, 0, /*is_extended=*/true); }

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

// On 4x4.
inline hosting::Plan japanese_plan() {
  return hosted_plan(
      {.size = {4, 4}, .rules = go::named_rules("japanese").value(), .counts_by_rules = true});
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
                                    job.terms.most_visits - 1, net.model.codec};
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

// How many of that many audits disagree.
inline int failed_audits(const std::vector<data::GameRecord>& games, const hosting::Job& job,
                         const hosting::ModelSource& models, int audits, Random& random) {
  const selfplay::SelfPlayParams params = hosting::params_of(job.terms);
  int failed = 0;
  for (int i = 0; i < audits; ++i) {
    failed += static_cast<int>(
        !hosting::audit_game(games[i % games.size()], job, params, models, random).value_or(true));
  }
  return failed;
}

// The share of a thousand workers, whose audits fail at that rate, that are caught by then.
inline double share_caught(bool in_rating_games, double rate, int audits, Random& random) {
  int caught = 0;
  for (int worker = 0; worker < 1000; ++worker) {
    hosting::Suspicion suspicion = hosting::Suspicion::of(in_rating_games);
    for (int i = 0; i < audits && !suspicion.is_over_limit(); ++i)
      suspicion.add(!random.chance(rate));
    caught += static_cast<int>(suspicion.is_over_limit());
  }
  return caught / 1000.0;
}

// A rating game in which the move of that number is drawn at random. All else is true.
inline data::GameRecord play_with_blunder(const hosting::Job& job, int number,
                                          const std::array<backend::Model, 2>& nets, int blunder,
                                          Random& random) {
  const selfplay::SelfPlayParams params = hosting::params_of(job.terms);
  const rating::RatingRules rules{params, job.terms.rating_visits};
  data::GameRecord game{.size = params.size, .rules = params.rules, .seed = job.seed + number};
  go::Position position = game.start();
  while (const std::optional<mcts::SearchResult> result = play::repeat_search(
             nets[rating::net_playing(number, position.to_move())], position, params.end_rule(),
             rules.search(), rules.visits_at(position), game.seed)) {
    const go::Move move =
        position.move_count() == blunder
            ? result->moves[random.below(static_cast<int>(result->moves.size()))].action
            : rules.choose(*result, position, game.seed);
    game.add_turn(move, rules.visits_at(position), result->value, result->raw.value);
    position.play(move);
  }
  game.black_lead = params.end_rule().black_lead(position);
  return game;
}

// With that chance, that share of a target goes to a legal move that is drawn at random.
inline void falsify_targets(data::GameRecord& game, double share, Random& random,
                            double chance = 1) {
  const std::vector<data::GameRecord::PolicyEntry> honest = std::exchange(game.policies, {});
  auto next = honest.begin();
  go::Position position = game.start();
  for (data::GameRecord::Turn& turn : game.turns) {
    const auto first = std::exchange(next, next + turn.policy_size);
    if (turn.policy_size == 0 || (chance < 1 && !random.chance(chance))) {
      game.policies.insert(game.policies.end(), first, next);
    } else {
      turn.policy_size = 0;
      go::MoveBuffer buffer;
      const std::span<const go::Move> legal = position.legal_moves(buffer);
      std::map<go::Move, double> target{
          {legal[random.below(static_cast<int>(legal.size()))], share}};
      for (const auto& entry : std::span(first, next))
        target[entry.move] += (1 - share) * std::pow(entry.root_probability / 255.0, 2);
      for (const auto& [move, probability] : target)
        game.add_policy_entry(turn, move, static_cast<float>(probability));
    }
    position.play(turn.move);
  }
}

// Moves a third of each target to the move that the search liked least. A target of one move
// would stay true, so its row is dropped.
inline void shift_targets(data::GameRecord& game) {
  std::span<data::GameRecord::PolicyEntry> rest = game.policies;
  for (data::GameRecord::Turn& turn : game.turns) {
    const std::span<data::GameRecord::PolicyEntry> policy = rest.first(turn.policy_size);
    rest = rest.subspan(turn.policy_size);
    if (policy.size() < 2) {
      turn.rows = 0;
      continue;
    }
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
