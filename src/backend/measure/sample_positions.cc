#include "backend/measure/sample_positions.h"

#include <fmt/format.h>

#include <set>

#include "backend/measure/accuracy.h"
#include "base/error.h"
#include "base/random.h"
#include "go/notation.h"
#include "go/records/sgf/reader.h"

namespace kiai::backend {
namespace {

// 0 for a game on another board.
int moves_in(const Path& file, go::BoardSize size) {
  const go::Game game = go::read_sgf(read_file(file, go::kMaxSgfBytes), {});
  return game.position().size() == size ? game.position().move_count() : 0;
}

}  // namespace

std::vector<go::Position> sample_positions(Backend& backend, const NetHandle& net,
                                           go::BoardSize size, int count, std::uint64_t seed,
                                           const net::Codec& codec) {
  Random random(seed);
  const auto new_game = [&] {
    return go::Position(size, {.komi = 5 + 0.5F * static_cast<float>(random.below(8))});
  };
  const auto batch = backend.make_batch({size, net->io(), 1});
  std::vector<go::Position> positions;
  go::Position position = new_game();
  go::MoveBuffer buffer;
  // At least one game's worth, so that a small sample is not all opening.
  while (std::ssize(positions) < std::max(count, size.area())) {
    positions.push_back(position);
    batch->clear();
    add_position(*batch, position, codec);
    batch->submit(net);
    batch->wait();
    const std::span<const go::Move> legal = position.legal_moves(buffer);
    position.play(legal[random.weighted(policy_of(batch->output(0), position, codec))]);
    if (position.is_over() || position.move_count() > size.area()) position = new_game();
  }
  random.shuffle(std::span(positions));
  positions.erase(positions.begin() + count, positions.end());
  return positions;
}

std::vector<go::Position> recorded_positions(const Path& folder, go::BoardSize size, int count,
                                             std::uint64_t seed) {
  std::error_code error;
  const std::set<Path> files(std::filesystem::directory_iterator(folder, error), {});
  if (error)
    throw Error(fmt::format("cannot list the folder {}: {}", folder.string(), error.message()));
  std::vector<std::pair<const Path*, int>> turns;
  std::string refusal;
  for (const Path& file : files) {
    if (!std::filesystem::is_regular_file(file, error)) continue;
    try {
      for (int move = moves_in(file, size); move > 0; --move) turns.emplace_back(&file, move);
    } catch (const Error& failure) {
      refusal =
          fmt::format(". Files were passed over, such as {}: {}", file.string(), failure.what());
    }
  }
  if (std::ssize(turns) < count) {
    throw Error(fmt::format("{} holds {} positions on {}, and {} are needed; add more SGF files{}",
                            folder.string(), turns.size(), go::format_board_size(size), count,
                            refusal));
  }
  Random(seed).shuffle(std::span(turns));
  std::vector<go::Position> positions;
  for (const auto& [file, move] : std::span(turns).first(count)) {
    positions.push_back(go::read_sgf(read_file(*file, go::kMaxSgfBytes), {}, move).position());
  }
  return positions;
}

}  // namespace kiai::backend
