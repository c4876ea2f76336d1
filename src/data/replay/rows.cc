#include "data/replay/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/numeric.h"
#include "base/random.h"

namespace kiai::data {
namespace {

// Analysis hides the moves before its root, so an extended net also learns to do without them.
net::NetHints hints_for_row(const RowLayout& layout, std::uint64_t seed) {
  constexpr double kHiddenShare = 0.15;
  Random random(seed);
  if (!layout.codec->traits().reads_rules || !random.chance(kHiddenShare)) return {};
  return {.history_limit = random.below(3)};
}

void write_inputs(const go::Position& position, std::uint64_t game_seed, Rows& rows,
                  std::int64_t row) {
  const RowLayout& layout = rows.layout;
  const net::NetHints hints = hints_for_row(layout, derive_seed(game_seed, position.move_count()));
  go::MoveBuffer buffer;
  std::array<std::uint32_t, go::kMaxArea> planes;
  layout.codec->encode(position, position.legal_moves(buffer), 0, hints,
                       {planes, rows.scalars_of(row).first(layout.globals)});
  for (int byte = 0; byte < 2 * layout.plane_words; ++byte) {
    std::transform(planes.begin(), planes.begin() + rows.size.area(), rows.grid(row, byte).begin(),
                   [byte](std::uint32_t word) { return (word >> (8 * byte)) & 0xff; });
  }
}

void write_targets(const ReplayedGame& game, int turn, Rows& rows, std::int64_t row) {
  const std::span<float> scalars = rows.scalars_of(row);
  for (const PlacedTarget& target : rows.layout.targets) {
    if (target.is_shared || target.write == nullptr) continue;
    const bool is_known =
        target.write({game, turn, rows.layout.search_value_share,
                      target.grid >= 0 ? rows.grid(row, target.grid) : std::span<std::uint8_t>(),
                      scalars.subspan(target.first_scalar, target.scalars)});
    if (is_known && target.known_scalar >= 0) scalars[target.known_scalar] = 1;
  }
}

// Gives the target room at the end of the row, unless an earlier one stores the same.
PlacedTarget place_target(const Target& target, RowLayout& layout) {
  if (target.write == nullptr) return {target};
  for (const PlacedTarget& earlier : layout.targets) {
    if (earlier.write == target.write && earlier.loss.index() == target.loss.index() &&
        earlier.outputs() == target.outputs()) {
      return {target,
              earlier.grid,
              earlier.first_scalar,
              earlier.scalars,
              earlier.known_scalar,
              /*is_shared=*/true};
    }
  }
  PlacedTarget placed{target};
  if (target.outputs().spatial > 0) {
    placed.grid = layout.grids++;
  } else {
    placed.first_scalar = layout.scalars;
    placed.scalars = target.outputs().vector;
    layout.scalars += placed.scalars;
  }
  const bool holds_shares = std::holds_alternative<loss::MoveCrossEntropy>(target.loss) ||
                            std::holds_alternative<loss::CrossEntropy>(target.loss);
  if (!holds_shares) placed.known_scalar = layout.scalars++;
  return placed;
}

}  // namespace

RowLayout::RowLayout(std::shared_ptr<const net::Codec> net_codec, const TargetParams& params,
                     std::span<const Target> table)
    : codec(std::move(net_codec)),
      planes(codec->traits().planes),
      globals(codec->traits().globals),
      plane_words(ceil_div(planes, kPlanesAWord)),
      grids(2 * plane_words),
      scalars(globals),
      auxiliary(auxiliary_outputs(table)),
      search_value_share(params.search_value_share),
      score_horizon(params.score_horizon) {
  for (Target entry : table) {
    const auto chosen = params.weights.find(std::string(entry.name));
    if (chosen != params.weights.end()) entry.weight = chosen->second;
    const PlacedTarget placed = place_target(entry, *this);
    targets.push_back(placed);
  }
}

const PlacedTarget& RowLayout::target(std::string_view name) const {
  const auto found = std::ranges::find(targets, name, &PlacedTarget::name);
  if (found == targets.end()) throw Error(fmt::format("the net has no target {}", name));
  return *found;
}

bool RowLayout::takes(const GameRecord& game) const {
  const net::NetTraits traits = codec->traits();
  return traits.only_size.value_or(game.size) == game.size &&
         (traits.reads_rules || game.rules.is_plain());
}

void Rows::resize(std::int64_t rows) {
  grids.resize(rows * layout.grid_bytes(size));
  scalars.resize(rows * layout.scalars);
}

void Rows::append(const GameRecord& game) {
  const std::int64_t first_row = count();
  resize(first_row + game.row_count());
  write(game, first_row);
}

void Rows::write(const GameRecord& game, std::int64_t first_row) {
  if (game.size != size) throw Error("a stored game is on another board than the run's");
  go::Position position = game.start();
  std::int64_t row = first_row;
  for (const GameRecord::Turn& turn : game.turns) {
    if (turn.rows > 0) write_inputs(position, game.seed, *this, row);
    row += turn.rows;
    if (!position.is_legal(turn.move)) throw Error("a stored game holds an illegal move");
    position.play(turn.move);
  }

  // Targets look ahead, so they wait for the game's end.
  const ReplayedGame replayed(game, position, layout.score_horizon);
  row = first_row;
  for (int turn = 0; turn < std::ssize(game.turns); ++turn) {
    if (game.turns[turn].rows == 0) continue;
    write_targets(replayed, turn, *this, row);
    for (const std::int64_t end = row + game.turns[turn].rows; ++row < end;) {
      copy_row(row - 1, row);
    }
  }
}

void Rows::copy_row(std::int64_t from, std::int64_t to) {
  if (from == to) return;
  std::copy_n(grid(from, 0).data(), layout.grid_bytes(size), grid(to, 0).data());
  std::ranges::copy(scalars_of(from), scalars_of(to).begin());
}

std::vector<std::vector<int>> Rows::symmetries() const {
  const go::Geometry& geometry = go::Geometry::of(size);
  std::vector<std::vector<int>> all;
  all.reserve(geometry.symmetry_count());
  for (int i = 0; i < geometry.symmetry_count(); ++i) {
    all.emplace_back(geometry.symmetry(i).begin(), geometry.symmetry(i).begin() + size.area());
  }
  return all;
}

}  // namespace kiai::data
