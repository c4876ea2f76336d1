#include "backend/opencl/tiles.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/io/sha256.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/os/system.h"

namespace kiai::backend::opencl {
namespace {

constexpr int kTuningVersion = 1;

std::string identity_of(const Device& device) {
  return fmt::format("{}, driver {}, fp{}{}", device.properties().name, device.properties().driver,
                     8 * device.real_bytes(), device.uses_mma() ? ", mma" : "");
}

std::optional<Path> tuning_file(const Device& device) {
  const std::optional<Path> folder = cache_folder();
  if (!folder) return std::nullopt;
  return *folder / fmt::format("opencl-{:.16}.toml", to_hex(sha256(identity_of(device))));
}

TileChoice read_tiles(const Path& file, const Device& device) {
  Settings stored = read_config_file(file);
  if (stored["version"] != std::to_string(kTuningVersion)) throw Error("it is of another version");
  const TileChoice tiles{tile_named(stored["small"]), tile_named(stored["large"])};
  if (!tiles.small.suits(device) || !tiles.large.suits(device)) {
    throw Error("its tiles do not suit the device");
  }
  return tiles;
}

}  // namespace

bool Tile::suits(const Device& device) const {
  return items() <= device.properties().most_items && (!is_mma || device.uses_mma());
}

std::string Tile::name() const {
  return fmt::format("{}{}x{}_{}x{}", is_mma ? "mma_" : "", rows, columns, item_rows, item_columns);
}

std::string Tile::defines() const {
  return fmt::format("-DTILE_ROWS={} -DTILE_COLUMNS={} -DITEM_ROWS={} -DITEM_COLUMNS={}", rows,
                     columns, item_rows, item_columns);
}

Tile tile_named(std::string_view name) {
  std::string known;
  for (const Tile& tile : kTiles) {
    if (tile.name() == name) return tile;
    known += (known.empty() ? "" : ", ") + tile.name();
  }
  throw UsageError(fmt::format("OpenCL has no tile '{}'; it has {}", name, known));
}

TileChoice plain_tiles(const Device& device) {
  return {kTiles[0], kTiles[kTiles[1].suits(device) ? 1 : 0]};
}

TileChoice tiles_for(const Device& device) {
  const std::optional<Path> file = tuning_file(device);
  if (std::error_code unreadable; file && std::filesystem::exists(*file, unreadable)) {
    try {
      return read_tiles(*file, device);
    } catch (const Error& error) {
      log_line(fmt::format("Ignoring {}, which `kiai tune` writes anew: {}", file->string(),
                           error.what()));
    }
  }
  if (!device.uses_mma()) return plain_tiles(device);
  return {tile_named("mma_32x64_2x8"), tile_named("mma_128x64_4x8")};
}

std::string remember_tiles(const Device& device, const TileChoice& tiles) {
  const std::optional<Path> file = tuning_file(device);
  if (!file) throw Error("there is no home directory to keep the result in; set XDG_CACHE_HOME");
  make_directory(file->parent_path());
  int version = kTuningVersion;
  std::string small = tiles.small.name();
  std::string large = tiles.large.name();
  Options fields;
  fields.add("version", version, {version, version}, "");
  fields.add_text("small", small, "NAME", "");
  fields.add_text("large", large, "NAME", "");
  write_file_atomically(*file, fields.to_toml());
  return file->string();
}

}  // namespace kiai::backend::opencl
