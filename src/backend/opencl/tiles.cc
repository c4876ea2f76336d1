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
  return fmt::format("{}, driver {}, fp{}", device.properties().name, device.properties().driver,
                     8 * device.real_bytes());
}

std::optional<Path> tuning_file(const Device& device) {
  const std::optional<Path> folder = cache_folder();
  if (!folder) return std::nullopt;
  return *folder / fmt::format("opencl-{:.16}.toml", to_hex(sha256(identity_of(device))));
}

TileChoice read_tiles(const Path& file, int most_items) {
  Settings stored = read_config_file(file);
  if (stored["version"] != std::to_string(kTuningVersion)) throw Error("it is of another version");
  const TileChoice tiles{tile_named(stored["small"]), tile_named(stored["large"])};
  if (std::max(tiles.small.items(), tiles.large.items()) > most_items) {
    throw Error("its tiles are too large for the device");
  }
  return tiles;
}

}  // namespace

std::string Tile::name() const {
  return fmt::format("{}x{}_{}x{}", rows, columns, item_rows, item_columns);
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

TileChoice tiles_for(const Device& device) {
  const int most_items = device.properties().most_items;
  const std::optional<Path> file = tuning_file(device);
  if (std::error_code unreadable; file && std::filesystem::exists(*file, unreadable)) {
    try {
      return read_tiles(*file, most_items);
    } catch (const Error& error) {
      log_line(fmt::format("Ignoring {}, which `kiai tune` writes anew: {}", file->string(),
                           error.what()));
    }
  }
  return {kTiles[0], kTiles[kTiles[1].items() <= most_items ? 1 : 0]};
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
