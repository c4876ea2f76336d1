#include "backend/sample_positions.h"

#include "backend/accuracy.h"
#include "base/random.h"

namespace kiai {

std::vector<Position> sample_positions(Backend& backend, const NetHandle& net, BoardSize size,
                                       int count, std::uint64_t seed, const Codec& codec) {
  Random random(seed);
  const auto new_game = [&] {
    return Position(size, {.komi = 5 + 0.5F * static_cast<float>(random.below(8))});
  };
  const auto batch = backend.make_batch({size, net->io(), 1});
  std::vector<Position> positions;
  Position position = new_game();
  MoveBuffer buffer;
  // At least one game's worth, so that a small sample is not all opening.
  while (std::ssize(positions) < std::max(count, size.area())) {
    positions.push_back(position);
    batch->clear();
    add_position(*batch, position, codec);
    batch->submit(net);
    batch->wait();
    const std::span<const Move> legal = position.legal_moves(buffer);
    position.play(legal[random.weighted(policy_of(batch->output(0), position, codec))]);
    if (position.is_over() || position.move_count() > size.area()) position = new_game();
  }
  random.shuffle(std::span(positions));
  positions.erase(positions.begin() + count, positions.end());
  return positions;
}

}  // namespace kiai
