#include "data/import/exchange.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <optional>
#include <set>
#include <utility>

#include "base/io/sha256.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/text/decoding.h"
#include "base/text/text.h"
#include "data/games/chunk_folder.h"
#include "data/import/leela_games.h"
#include "go/records/find_games.h"
#include "net/formats/byte_stream.h"

namespace kiai::data {
namespace {

// As Leela Zero itself writes them.
constexpr int kGamesInLeelaFile = 32;

// A failure to write. It ends the import, whereas a failure to read only skips one file.
class WriteError : public Error {
 public:
  using Error::Error;
};

std::string gzip_bytes(std::string_view text) {
  constexpr int kGzipWrapper = 16;
  constexpr int kMemoryLevel = 8;
  z_stream state{};
  if (deflateInit2(&state, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kGzipWrapper,
                   kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&state, text.size()), '\0');
  state.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  state.avail_in = text.size();
  state.next_out = reinterpret_cast<Bytef*>(packed.data());
  state.avail_out = packed.size();
  deflate(&state, Z_FINISH);
  packed.resize(state.total_out);
  deflateEnd(&state);
  return packed;
}

std::string read_inflated(const Path& file) {
  std::string bytes = read_file(file, kMaxImportBytes);
  net::ByteStream packed(bytes);
  if (!net::is_gzip(packed)) return bytes;
  net::ByteStream plain(net::gzip_source(packed), kMaxImportBytes);
  std::string text;
  for (std::string_view block = plain.peek(); !block.empty(); block = plain.peek()) {
    text += block;
    plain.skip(block.size());
  }
  return text;
}

// Leela Zero's data is ASCII, but PowerShell saves that as UTF-16.
bool starts_like_leela_data(std::string_view bytes) {
  constexpr std::size_t kEnoughBytes = 1024;
  return is_leela_data(decode_text(bytes.substr(0, kEnoughBytes), "UTF-8").text);
}

bool is_training_data(const Path& file, std::string_view first_bytes) {
  return to_lower(file.extension().string()) == ".gz" || starts_like_leela_data(first_bytes);
}

// Counts and logs what becomes of one file's games.
class FileAccount {
 public:
  FileAccount(const Path& file, ExchangeTotals& totals) : name_(file.string()), totals_(totals) {}

  void count(const GameRecord& game) {
    ++games_;
    ++totals_.games;
    totals_.positions += std::ssize(game.turns);
    show_progress(fmt::format("{} games, up to {}", totals_.games, name_));
  }

  void skip_game(std::string_view cause) {
    ++totals_.skipped_games;
    log_line(fmt::format("Skipped game {} of {}: {}", ++games_, name_, cause));
  }

  void count_repeat() {
    ++games_;
    ++totals_.repeated_games;
  }

  void note(std::string_view sentence) const {
    log_line(fmt::format("Game {} of {}: {}", games_, name_, sentence));
  }

  void skip_rest(std::string_view cause) {
    ++totals_.damaged_files;
    const std::string from = games_ > 0 ? fmt::format(" from game {} on", games_ + 1) : "";
    log_line(fmt::format("Skipped {}{}: {}", name_, from, cause));
  }

 private:
  std::string name_;
  ExchangeTotals& totals_;
  std::int64_t games_ = 0;
};

Digest digest_of_game(const GameRecord& game) {
  std::string bytes;
  append_record(bytes, game, game.least_version());
  return sha256(bytes);
}

std::set<Digest> games_stored_in(const Path& folder) {
  std::set<Digest> stored;
  std::error_code missing;
  for (const Path& file : std::filesystem::directory_iterator(folder, missing)) {
    if (file.extension() != ".zst" || interrupted()) continue;
    try {
      const Chunk chunk = decode_chunk(read_file(file, kMaxChunkBytes));
      for (const GameRecord& game : chunk.games) stored.insert(digest_of_game(game));
    } catch (const Error& error) {
      log_line(fmt::format("Cannot tell which games {} has: {}", file.string(), error.what()));
    }
  }
  return stored;
}

void import_file(const Path& file, const AssumedRules& assumed, ChunkWriter& writer,
                 std::set<Digest>& stored, FileAccount account) {
  const auto take = [&](GameRecord game) {
    if (!stored.insert(digest_of_game(game)).second) return account.count_repeat();
    account.count(game);
    try {
      writer.add(std::move(game));
    } catch (const Error& error) {
      throw WriteError(error.what());
    }
  };
  const GameSink sink{take, [&](std::string_view cause) { account.skip_game(cause); },
                      [&](std::string_view sentence) { account.note(sentence); }};
  try {
    const std::string bytes = read_inflated(file);
    if (!starts_like_leela_data(bytes)) return read_sgf_games(bytes, assumed, sink);
    go::Rules rules = assumed.rules;
    if (!assumed.has_komi) rules.komi = kLeelaKomi;
    read_leela_games(decode_text(bytes, "UTF-8").text, rules, sink);
  } catch (const WriteError&) {
    throw;
  } catch (const Error& error) {
    account.skip_rest(error.what());
  }
}

// SGF has a file for each game. Leela Zero's trainer needs one board size in a file.
class ExportWriter {
 public:
  ExportWriter(const Path& folder, GameFormat format)
      : is_sgf_(format == GameFormat::kSgf), files_(folder, is_sgf_ ? ".sgf" : ".gz") {}

  std::string encode(const GameRecord& game) const {
    return is_sgf_ ? write_sgf_game(game) + '\n' : write_leela_game(game);
  }

  void add(const std::string& text, go::BoardSize size) {
    if (is_sgf_) return files_.add(text);
    if (size != size_ || games_ == kGamesInLeelaFile) flush();
    size_ = size;
    pending_ += text;
    ++games_;
  }

  void flush() {
    if (games_ > 0) files_.add(gzip_bytes(std::exchange(pending_, {})));
    games_ = 0;
  }

 private:
  bool is_sgf_;
  NumberedFiles files_;
  std::string pending_;
  go::BoardSize size_;
  int games_ = 0;
};

void export_file(const Path& file, ExportWriter& writer, FileAccount account) {
  Chunk chunk;
  try {
    chunk = decode_chunk(read_file(file, kMaxChunkBytes));
  } catch (const Error& error) {
    return account.skip_rest(error.what());
  }
  for (const GameRecord& game : chunk.games) {
    if (!is_played(game)) continue;
    std::string text;
    try {
      text = writer.encode(game);
    } catch (const Error& error) {
      account.skip_game(error.what());
      continue;
    }
    writer.add(text, game.size);
    account.count(game);
  }
}

}  // namespace

ExchangeTotals import_games(std::span<const Path> sources, const Path& folder,
                            const AssumedRules& assumed) {
  ChunkWriter writer(folder, "source = \"import\"\n");
  for (const Path& source : sources) {
    if (std::error_code unreadable; !std::filesystem::exists(source, unreadable) && !unreadable) {
      throw Error(fmt::format("{} does not exist", source.string()));
    }
  }
  const go::GameSearch search = go::find_game_files(sources, is_training_data);
  ExchangeTotals totals{.damaged_files = search.failures};
  std::set<Digest> stored = games_stored_in(folder);
  for (const go::FoundFile& file : search.files) {
    if (!interrupted()) import_file(file.path, assumed, writer, stored, {file.path, totals});
  }
  writer.flush();
  return totals;
}

ExchangeTotals export_games(const Path& source, const Path& folder, GameFormat format) {
  ExportWriter writer(folder, format);
  ExchangeTotals totals;
  for (const Path& file : list_chunk_files(source)) {
    if (!interrupted()) export_file(file, writer, {file, totals});
  }
  writer.flush();
  return totals;
}

}  // namespace kiai::data
